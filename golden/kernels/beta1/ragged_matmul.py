"""A product in which no dimension is a multiple of its tile, so every access is masked."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def ragged_matmul(left, right):
    (depth, height), width = left.shape, right.shape[1]
    out = nl.ndarray((height, width), left.dtype, buffer=nl.shared_hbm)
    p, f = nl.mgrid[0:8, 0:8]
    for i in nl.affine_range((height + 7) // 8):
        for j in nl.affine_range((width + 7) // 8):
            total = nl.zeros((8, 8), nl.float32, buffer=nl.psum)
            for k in nl.affine_range((depth + 7) // 8):
                a, b = nl.zeros((8, 8), nl.float32), nl.zeros((8, 8), nl.float32)
                a[...] = nl.load(left[8 * k + p, 8 * i + f], mask=(8 * k + p < depth) & (8 * i + f < height))
                b[...] = nl.load(right[8 * k + p, 8 * j + f], mask=(8 * k + p < depth) & (8 * j + f < width))
                total += nisa.nc_matmul(a, b)
            nl.store(out[8 * i + p, 8 * j + f], total, mask=(8 * i + p < height) & (8 * j + f < width))
    return out


def reference(left, right):
    return left.T @ right


if __name__ == "__main__":
    random = np.random.default_rng(0)
    ragged_matmul(random.standard_normal((19, 13), np.float32), random.standard_normal((19, 21), np.float32))
