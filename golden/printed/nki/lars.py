import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def lars(weights: "float32[8, 10]", gradient: "float32[8, 10]"):
    out = nl.ndarray((8, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    w = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.dma_copy(dst=w, src=weights)
    g = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.dma_copy(dst=g, src=gradient)
    square_result = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=w)
    square_result_sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(1,), keepdims=True)
    trust = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_partition_reduce(dst=trust, op=nl.add, data=square_result_sum)
    sqrt_result = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.activation(dst=sqrt_result, op=nl.sqrt, data=trust)
    square_result_1 = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.activation(dst=square_result_1, op=nl.square, data=g)
    square_result_sum_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum_1, op=nl.add, data=square_result_1, axis=(1,), keepdims=True)
    trust_1 = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_partition_reduce(dst=trust_1, op=nl.add, data=square_result_sum_1)
    rsqrt_result = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=trust_1)
    trust_2 = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=trust_2, data1=sqrt_result, data2=rsqrt_result, op=nl.multiply)
    multiply_result = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=trust_2, op0=nl.multiply, operand0=-0.1)
    rows = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=rows, src=multiply_result, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    nisa.scalar_tensor_tensor(dst=w, data=g, op0=nl.multiply, operand0=rows, op1=nl.add, operand1=w)
    nisa.dma_copy(dst=out, src=w)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((8, 10), dtype=np.float32)
    gradient = np.zeros((8, 10), dtype=np.float32)
    nki.simulate(lars[1])(weights, gradient)
