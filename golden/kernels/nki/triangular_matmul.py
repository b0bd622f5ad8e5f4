"""A product with a triangular matrix, which skips its empty blocks and trims the diagonal ones."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def triangular_matmul(upper, x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for i in range(x.shape[0] // 4):
        total = nl.ndarray((4, x.shape[1]), nl.float32, buffer=nl.psum)
        for k in range(i + 1):
            block = nl.load(upper[nl.ds(4 * k, 4), nl.ds(4 * i, 4)])
            if k == i:
                nisa.affine_select(block, [[1, 4]], -1, block, 0.0, nl.greater_equal)
            nisa.nc_matmul(total, block, nl.load(x[nl.ds(4 * k, 4)]), accumulate=k > 0)
        nl.store(out[nl.ds(4 * i, 4)], nl.copy(total))
    return out


def reference(upper, x):
    return np.triu(upper).T @ x


if __name__ == "__main__":
    random = np.random.default_rng(0)
    triangular_matmul(random.standard_normal((20, 20), np.float32), random.standard_normal((20, 3), np.float32))
