import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def cosine_similarity(left: "float32[6, 8]", right: "float32[9, 8]"):
    out = nl.ndarray((6, 9), dtype=nl.float32, buffer=nl.shared_hbm)
    a = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.dma_copy(dst=a, src=left)
    b = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.dma_copy(dst=b, src=right)
    square_result = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=b)
    square_result_sum = nl.ndarray((9, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(1,), keepdims=True)
    rsqrt_result = nl.ndarray((9, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=square_result_sum)
    unit = nl.ndarray((9, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=unit, data=b, op0=nl.multiply, operand0=rsqrt_result)
    unit_transposed = nl.ndarray((8, 9), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_transpose(dst=unit_transposed, data=unit)
    unit_transposed_copy = nl.ndarray((8, 9), dtype=nl.float32)
    nisa.tensor_copy(dst=unit_transposed_copy, src=unit_transposed)
    transposed = nl.ndarray((8, 6), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_transpose(dst=transposed, data=a)
    stationary = nl.ndarray((8, 6), dtype=nl.float32)
    nisa.tensor_copy(dst=stationary, src=transposed)
    product = nl.ndarray((6, 9), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=stationary, moving=unit_transposed_copy)
    square_result_1 = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.activation(dst=square_result_1, op=nl.square, data=a)
    square_result_sum_1 = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum_1, op=nl.add, data=square_result_1, axis=(1,), keepdims=True)
    rsqrt_result_1 = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result_1, op=nl.rsqrt, data=square_result_sum_1)
    cosines = nl.ndarray((6, 9), dtype=nl.float32)
    nisa.tensor_scalar(dst=cosines, data=product, op0=nl.multiply, operand0=rsqrt_result_1)
    nisa.dma_copy(dst=out, src=cosines)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    left = np.zeros((6, 8), dtype=np.float32)
    right = np.zeros((9, 8), dtype=np.float32)
    nki.simulate(cosine_similarity[1])(left, right)
