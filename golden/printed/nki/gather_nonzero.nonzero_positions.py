import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def nonzero_positions(flags: "float32[32, 32]"):
    out = nl.ndarray((32, 4, 9), dtype=nl.int32, buffer=nl.shared_hbm)
    values = nl.ndarray((32, 32), dtype=nl.float32)
    nisa.dma_copy(dst=values, src=flags)
    found = nl.ndarray((32, 4, 9), dtype=nl.int32)
    nisa.memset(dst=found, value=77)
    for k in range(4):
        nisa.nonzero_with_count(dst=found[:, k, :], src=values[:, nl.ds(8 * k, 8)], index_offset=8 * k, padding_val=-2)
    nisa.dma_copy(dst=out, src=found)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    flags = np.zeros((32, 32), dtype=np.float32)
    nki.simulate(nonzero_positions[1])(flags)
