"""Operands that are scaled into float8 on chip, and a product that is scaled back."""

import ml_dtypes
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def fp8_matmul(left, right):
    a = nl.multiply(nl.load(left), 8.0, dtype=nl.float8_e4m3)
    b = nl.multiply(nl.load(right), 16.0, dtype=nl.float8_e4m3)
    product = nisa.nc_matmul(a, b) / 128.0
    out = nl.ndarray(product.shape, product.dtype, buffer=nl.shared_hbm)
    nl.store(out, product)
    return out


def reference(left, right):
    a, b = ((x * scale).astype(ml_dtypes.float8_e4m3).astype("f8") / scale for x, scale in ((left, 8), (right, 16)))
    return a.T @ b


if __name__ == "__main__":
    random = np.random.default_rng(0)
    fp8_matmul(random.standard_normal((16, 6), np.float32), random.standard_normal((16, 7), np.float32))
