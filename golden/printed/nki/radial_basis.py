import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def radial_basis(points: "float32[3, 9]"):
    out = nl.ndarray((9, 9), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((3, 9), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=points)
    square_result = nl.ndarray((3, 9), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=x)
    halves = nl.ndarray((3, 9), dtype=nl.float32)
    nisa.tensor_scalar(dst=halves, data=square_result, op0=nl.multiply, operand0=-0.5)
    ones = nl.ndarray((3, 9), dtype=nl.float32)
    nisa.memset(dst=ones, value=1)
    exponent = nl.ndarray((9, 9), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=exponent, stationary=x, moving=x, accumulate=False)
    nisa.nc_matmul(dst=exponent, stationary=ones, moving=halves, accumulate=True)
    product = nl.ndarray((9, 1), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=halves, moving=ones[:, 0])
    product_copy = nl.ndarray((9, 1), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy, src=product)
    similarity = nl.ndarray((9, 9), dtype=nl.float32)
    nisa.activation(dst=similarity, op=nl.exp, data=exponent, bias=product_copy)
    nisa.dma_copy(dst=out, src=similarity)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    points = np.zeros((3, 9), dtype=np.float32)
    nki.simulate(radial_basis[1])(points)
