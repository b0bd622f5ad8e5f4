"""Loads the next tiles into one pair of buffers while it multiplies the other."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def double_buffered_matmul(left, right):
    a, b = (
        [nl.ndarray((8, 6), nl.float32), nl.ndarray((8, 6), nl.float32)],
        [nl.ndarray((8, 5), nl.float32), nl.ndarray((8, 5), nl.float32)],
    )
    total, steps = nl.ndarray((6, 5), nl.float32, buffer=nl.psum), left.shape[0]
    for k in range(steps + 1):
        if k < steps:
            nisa.dma_copy(a[k % 2], left[k])
            nisa.dma_copy(b[k % 2], right[k])
        if k > 0:
            nisa.nc_matmul(total, a[(k - 1) % 2], b[(k - 1) % 2], accumulate=k > 1)
    product = nl.copy(total)
    out = nl.ndarray(product.shape, product.dtype, buffer=nl.shared_hbm)
    nl.store(out, product)
    return out


def reference(left, right):
    return np.einsum("tkm,tkn->mn", left, right)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    double_buffered_matmul(random.standard_normal((9, 8, 6), np.float32), random.standard_normal((9, 8, 5), np.float32))
