"""Three nested loops, with a row of the left operand's tiles kept on chip."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def blocked_matmul(left, right):
    (depth, height), width = left.shape, right.shape[1]
    out = nl.ndarray((height, width), left.dtype, buffer=nl.shared_hbm)
    for i in range(height // 8):
        kept = [nl.load(left[nl.ds(8 * k, 8), nl.ds(8 * i, 8)]) for k in range(depth // 8)]
        for j in range(width // 4):
            total = nl.ndarray((8, 4), nl.float32, buffer=nl.psum)
            for k, tile in enumerate(kept):
                nisa.nc_matmul(total, tile, nl.load(right[nl.ds(8 * k, 8), nl.ds(4 * j, 4)]), accumulate=k > 0)
            nl.store(out[nl.ds(8 * i, 8), nl.ds(4 * j, 4)], nl.copy(total))
    return out


def reference(left, right):
    return left.T @ right


if __name__ == "__main__":
    random = np.random.default_rng(0)
    blocked_matmul(random.standard_normal((32, 24), np.float32), random.standard_normal((32, 12), np.float32))
