import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def householder(x: "float32[7, 5]", normal: "float32[1, 7]"):
    out = nl.ndarray((7, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((7, 5), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    row = nl.ndarray((1, 7), dtype=nl.float32)
    nisa.dma_copy(dst=row, src=normal)
    normal_transposed = nl.ndarray((7, 1), dtype=nl.float32)
    nisa.dma_transpose(dst=normal_transposed, src=normal)
    product = nl.ndarray((1, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=normal_transposed, moving=tile)
    along = nl.ndarray((1, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=along, src=product)
    square_result = nl.ndarray((1, 7), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=row)
    square_result_sum = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(1,), keepdims=True)
    reciprocal_result = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=square_result_sum)
    multiply_result = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=reciprocal_result, op0=nl.multiply, operand0=2.0)
    scaled = nl.ndarray((1, 7), dtype=nl.float32)
    nisa.tensor_scalar(dst=scaled, data=row, op0=nl.multiply, operand0=multiply_result)
    product_1 = nl.ndarray((7, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_1, stationary=scaled, moving=along)
    reflected = nl.ndarray((7, 5), dtype=nl.float32)
    nisa.tensor_tensor(dst=reflected, data1=tile, data2=product_1, op=nl.subtract)
    nisa.dma_copy(dst=out, src=reflected)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((7, 5), dtype=np.float32)
    normal = np.zeros((1, 7), dtype=np.float32)
    nki.simulate(householder[1])(x, normal)
