"""Accumulation in PSUM over a contraction that is longer than one tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def tiled_matmul(lhs_t, rhs):
    depth, rows = lhs_t.shape
    product = nl.ndarray((rows, rhs.shape[1]), dtype=np.float32, buffer=nl.shared_hbm)
    for m in nl.affine_range(rows // 32):
        total = nl.zeros((32, rhs.shape[1]), np.float32, buffer=nl.psum)
        for k in nl.affine_range(depth // 128):
            left = nl.load(lhs_t[k * 128 : (k + 1) * 128, m * 32 : (m + 1) * 32])
            right = nl.load(rhs[nl.ds(k * 128, 128), :])
            total += nl.matmul(left, right, transpose_x=True)
        nl.store(product[nl.ds(m * 32, 32), :], value=total)
    return product


def reference(lhs_t, rhs):
    return lhs_t.T.astype(np.float64) @ rhs


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tiled_matmul(random.random((256, 64), np.float32), random.random((256, 48), np.float32))
