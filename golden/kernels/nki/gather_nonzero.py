"""The positions of nonzero elements, found one tile at a time."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def nonzero_positions(flags):
    out = nl.ndarray((32, 4, 9), nl.int32, buffer=nl.shared_hbm)
    values = nl.ndarray(flags.shape, flags.dtype)
    found = nl.ndarray(out.shape, nl.int32)
    nisa.dma_copy(values, flags)
    nisa.memset(found, 77)
    for k in range(4):
        nisa.nonzero_with_count(found[:, k], values[:, nl.ds(8 * k, 8)], index_offset=8 * k, padding_val=-2)
    nisa.dma_copy(out, found)
    return out


def reference(flags):
    found = np.full((32, 4, 9), 77)
    for row in (0, 16):
        for k in range(4):
            positions = [i for i in range(8 * k, 8 * k + 8) if flags[row, i]]
            found[row, k] = positions + [-2] * (8 - len(positions)) + [len(positions)]
    return found


if __name__ == "__main__":
    nki.simulate(nonzero_positions)(np.random.default_rng(0).integers(-1, 2, (32, 32)).astype(np.float32))
