import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def winograd_conv1d(x: "float32[4, 14]", taps: "float32[4, 3]"):
    out = nl.ndarray((4, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    signal = nl.ndarray((4, 14), dtype=nl.float32)
    nisa.dma_copy(dst=signal, src=x)
    g = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.dma_copy(dst=g, src=taps)
    ends = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=ends, data1=g[:, 0], data2=g[:, 2], op=nl.add)
    add_result = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result, data1=signal[:, 1:12:2], data2=signal[:, 2:13:2], op=nl.add)
    add_result_1 = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result_1, data1=ends, data2=g[:, 1], op=nl.add)
    multiply_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=add_result_1, op0=nl.multiply, operand0=0.5)
    plus = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_scalar(dst=plus, data=add_result, op0=nl.multiply, operand0=multiply_result)
    subtract_result = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=signal[:, 2:13:2], data2=signal[:, 1:12:2], op=nl.subtract)
    subtract_result_1 = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result_1, data1=ends, data2=g[:, 1], op=nl.subtract)
    multiply_result_1 = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=subtract_result_1, op0=nl.multiply, operand0=0.5)
    minus = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_scalar(dst=minus, data=subtract_result, op0=nl.multiply, operand0=multiply_result_1)
    subtract_result_2 = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result_2, data1=signal[:, 0:11:2], data2=signal[:, 2:13:2], op=nl.subtract)
    add_result_2 = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result_2, data1=plus, data2=minus, op=nl.add)
    y = nl.ndarray((4, 12), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=y[:, 0:11:2], data=subtract_result_2, op0=nl.multiply, operand0=g[:, 0], op1=nl.add, operand1=add_result_2)
    subtract_result_3 = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result_3, data1=signal[:, 3:14:2], data2=signal[:, 1:12:2], op=nl.subtract)
    subtract_result_4 = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result_4, data1=plus, data2=minus, op=nl.subtract)
    nisa.scalar_tensor_tensor(dst=y[:, 1:12:2], data=subtract_result_3, op0=nl.multiply, operand0=g[:, 2], op1=nl.add, operand1=subtract_result_4)
    nisa.dma_copy(dst=out, src=y)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 14), dtype=np.float32)
    taps = np.zeros((4, 3), dtype=np.float32)
    nki.simulate(winograd_conv1d[1])(x, taps)
