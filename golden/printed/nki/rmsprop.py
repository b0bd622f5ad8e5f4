import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def rmsprop(weights: "float32[6, 8]", average: "float32[6, 8]", gradient: "float32[6, 8]"):
    updated_out = nl.ndarray((6, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    squares_out = nl.ndarray((6, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    g = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.dma_copy(dst=g, src=gradient)
    squares = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.activation(dst=squares, op=nl.square, data=g, scale=0.3162277660168379)
    average_tile = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.dma_copy(dst=average_tile, src=average)
    nisa.scalar_tensor_tensor(dst=squares, data=average_tile, op0=nl.multiply, operand0=0.9, op1=nl.add, operand1=squares)
    weights_tile = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile, src=weights)
    rsqrt_result = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=squares)
    multiply_result = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=g, data2=rsqrt_result, op=nl.multiply)
    multiply_result_1 = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=multiply_result, op0=nl.multiply, operand0=0.01)
    updated = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=updated, data1=weights_tile, data2=multiply_result_1, op=nl.subtract)
    nisa.dma_copy(dst=updated_out, src=updated)
    nisa.dma_copy(dst=squares_out, src=squares)
    return updated_out, squares_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((6, 8), dtype=np.float32)
    average = np.zeros((6, 8), dtype=np.float32)
    gradient = np.zeros((6, 8), dtype=np.float32)
    nki.simulate(rmsprop[1])(weights, average, gradient)
