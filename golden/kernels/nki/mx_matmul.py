"""Quantizes both operands, with their scales packed into one tile, and accumulates the product."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def mx_matmul(a, b):
    out = nl.ndarray((8, 8), nl.float32, buffer=nl.shared_hbm)
    product = nl.ndarray(out.shape, nl.float32, buffer=nl.psum)
    for k in range(4):
        left, right = nl.load(a[k]), nl.load(b[k])
        stationary = nl.ndarray((64, 8), nl.float8_e4m3fn_x4)
        moving = nl.ndarray((64, 8), nl.float8_e5m2_x4)
        scales = nl.ndarray((64, 8), nl.float8_e8m0fnu)
        nisa.quantize_mx(stationary, left, scales)
        nisa.quantize_mx(moving, right, scales[4:])
        nisa.nc_matmul_mx(product, stationary, moving, scales, scales[4:], (0, 0), (64, 128), accumulate=k > 0)
    result = nl.ndarray(out.shape, nl.float32)
    nisa.tensor_copy(result, product)
    nisa.dma_copy(out, result)
    return out


def reference(a, b):
    return np.einsum("kpml,kpnl->mn", a.astype("f8"), b.astype("f8"))


if __name__ == "__main__":
    # Small integers times a power of two for each block: quantizing loses nothing.
    random = np.random.default_rng(0)
    powers = 2.0 ** random.integers(-2, 3, (2, 4, 8, 8, 1)).repeat(8, axis=2)
    a, b = (random.integers(-7, 8, (2, 4, 64, 8, 4)) * powers).astype(ml_dtypes.bfloat16)
    nki.simulate(mx_matmul)(a, b)
