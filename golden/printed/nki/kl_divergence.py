import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def kl_divergence(teacher: "float32[8, 16]", student: "float32[8, 16]"):
    out = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    teacher_tile = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.dma_copy(dst=teacher_tile, src=teacher)
    multiply_result = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=teacher_tile, op0=nl.multiply, operand0=0.5)
    max = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=max, op=nl.maximum, data=multiply_result, axis=(1,), keepdims=True)
    shifted = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=shifted, data=multiply_result, op0=nl.subtract, operand0=max)
    exp = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.activation(dst=exp, op=nl.exp, data=shifted)
    sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=exp, axis=(1,), keepdims=True)
    scale = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.reciprocal(dst=scale, data=sum)
    multiply_result_1 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=exp, op0=nl.multiply, operand0=scale)
    student_tile = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.dma_copy(dst=student_tile, src=student)
    multiply_result_2 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_2, data=student_tile, op0=nl.multiply, operand0=0.5)
    max_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=max_1, op=nl.maximum, data=multiply_result_2, axis=(1,), keepdims=True)
    shifted_1 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=shifted_1, data=multiply_result_2, op0=nl.subtract, operand0=max_1)
    exp_1 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.activation(dst=exp_1, op=nl.exp, data=shifted_1)
    sum_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum_1, op=nl.add, data=exp_1, axis=(1,), keepdims=True)
    scale_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.reciprocal(dst=scale_1, data=sum_1)
    multiply_result_3 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_3, data=exp_1, op0=nl.multiply, operand0=scale_1)
    log_result = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.activation(dst=log_result, op=nl.log, data=multiply_result_1)
    log_result_1 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.activation(dst=log_result_1, op=nl.log, data=multiply_result_3)
    subtract_result = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=log_result, data2=log_result_1, op=nl.subtract)
    multiply_result_4 = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_4, data1=multiply_result_1, data2=subtract_result, op=nl.multiply)
    loss = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=loss, op=nl.add, data=multiply_result_4, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    teacher = np.zeros((8, 16), dtype=np.float32)
    student = np.zeros((8, 16), dtype=np.float32)
    nki.simulate(kl_divergence[1])(teacher, student)
