"""A complex product from three real ones."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def complex_matmul(left, right):
    a, b, c, d = nl.load(left[0]), nl.load(left[1]), nl.load(right[0]), nl.load(right[1])
    shared = nl.copy(nisa.nc_matmul(a + b, c))
    real = shared - nisa.nc_matmul(b, c + d)
    imaginary = shared + nisa.nc_matmul(a, d - c)
    real_out = nl.ndarray(real.shape, real.dtype, buffer=nl.shared_hbm)
    nl.store(real_out, real)
    imaginary_out = nl.ndarray(imaginary.shape, imaginary.dtype, buffer=nl.shared_hbm)
    nl.store(imaginary_out, imaginary)
    return real_out, imaginary_out


def reference(left, right):
    product = (left[0] + 1j * left[1]).T @ (right[0] + 1j * right[1])
    return product.real, product.imag


if __name__ == "__main__":
    random = np.random.default_rng(0)
    complex_matmul(random.standard_normal((2, 8, 5), np.float32), random.standard_normal((2, 8, 6), np.float32))
