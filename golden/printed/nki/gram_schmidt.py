import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gram_schmidt(vectors: "float32[3, 5, 12]"):
    out = nl.ndarray((3, 5, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    basis = nl.ndarray((3, 5, 12), dtype=nl.float32)
    nisa.dma_copy(dst=basis, src=vectors)
    for i in range(2):
        square_result = nl.ndarray((3, 12), dtype=nl.float32)
        nisa.activation(dst=square_result, op=nl.square, data=basis[:, i, :])
        square_result_sum = nl.ndarray((3, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(1,), keepdims=True)
        rsqrt_result = nl.ndarray((3, 1), dtype=nl.float32)
        nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=square_result_sum)
        nisa.tensor_scalar(dst=basis[:, i, :], data=basis[:, i, :], op0=nl.multiply, operand0=rsqrt_result)
        multiply_result = nl.ndarray((3, 12), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result, data1=basis[:, i + 1, :], data2=basis[:, 0, :], op=nl.multiply)
        along = nl.ndarray((3, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=along, op=nl.add, data=multiply_result, axis=(1,), negate=True)
        nisa.scalar_tensor_tensor(dst=basis[:, i + 1, :], data=basis[:, 0, :], op0=nl.multiply, operand0=along, op1=nl.add, operand1=basis[:, i + 1, :])
    multiply_result = nl.ndarray((3, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=basis[:, 2, :], data2=basis[:, 1, :], op=nl.multiply)
    along = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=along, op=nl.add, data=multiply_result, axis=(1,), negate=True)
    nisa.scalar_tensor_tensor(dst=basis[:, 2, :], data=basis[:, 1, :], op0=nl.multiply, operand0=along, op1=nl.add, operand1=basis[:, 2, :])
    square_result = nl.ndarray((3, 12), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=basis[:, 2, :])
    square_result_sum = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(1,), keepdims=True)
    rsqrt_result = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result, op=nl.rsqrt, data=square_result_sum)
    nisa.tensor_scalar(dst=basis[:, 2, :], data=basis[:, 2, :], op0=nl.multiply, operand0=rsqrt_result)
    for i in range(3):
        multiply_result_1 = nl.ndarray((3, 12), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result_1, data1=basis[:, 3, :], data2=basis[:, i, :], op=nl.multiply)
        along_1 = nl.ndarray((3, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=along_1, op=nl.add, data=multiply_result_1, axis=(1,), negate=True)
        nisa.scalar_tensor_tensor(dst=basis[:, 3, :], data=basis[:, i, :], op0=nl.multiply, operand0=along_1, op1=nl.add, operand1=basis[:, 3, :])
    square_result_1 = nl.ndarray((3, 12), dtype=nl.float32)
    nisa.activation(dst=square_result_1, op=nl.square, data=basis[:, 3, :])
    square_result_sum_1 = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum_1, op=nl.add, data=square_result_1, axis=(1,), keepdims=True)
    rsqrt_result_1 = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result_1, op=nl.rsqrt, data=square_result_sum_1)
    nisa.tensor_scalar(dst=basis[:, 3, :], data=basis[:, 3, :], op0=nl.multiply, operand0=rsqrt_result_1)
    for i in range(4):
        multiply_result_2 = nl.ndarray((3, 12), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result_2, data1=basis[:, 4, :], data2=basis[:, i, :], op=nl.multiply)
        along_2 = nl.ndarray((3, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=along_2, op=nl.add, data=multiply_result_2, axis=(1,), negate=True)
        nisa.scalar_tensor_tensor(dst=basis[:, 4, :], data=basis[:, i, :], op0=nl.multiply, operand0=along_2, op1=nl.add, operand1=basis[:, 4, :])
    square_result_2 = nl.ndarray((3, 12), dtype=nl.float32)
    nisa.activation(dst=square_result_2, op=nl.square, data=basis[:, 4, :])
    square_result_sum_2 = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum_2, op=nl.add, data=square_result_2, axis=(1,), keepdims=True)
    rsqrt_result_2 = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.activation(dst=rsqrt_result_2, op=nl.rsqrt, data=square_result_sum_2)
    nisa.tensor_scalar(dst=basis[:, 4, :], data=basis[:, 4, :], op0=nl.multiply, operand0=rsqrt_result_2)
    nisa.dma_copy(dst=out, src=basis)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    vectors = np.zeros((3, 5, 12), dtype=np.float32)
    nki.simulate(gram_schmidt[1])(vectors)
