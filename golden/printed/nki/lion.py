import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def lion(weights: "float32[8, 12]", momentum: "float32[8, 12]", gradient: "float32[8, 12]"):
    m = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=m, src=momentum)
    g = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=g, src=gradient)
    w = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=w, src=weights)
    blend = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=blend, data=m, op0=nl.multiply, operand0=9.0, op1=nl.add, operand1=g)
    sign_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.activation(dst=sign_result, op=nl.sign, data=blend)
    nisa.scalar_tensor_tensor(dst=w, data=sign_result, op0=nl.multiply, operand0=-0.01, op1=nl.add, operand1=w)
    nisa.dma_copy(dst=weights, src=w)
    multiply_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=m, op0=nl.multiply, operand0=0.99)
    multiply_result_1 = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=g, op0=nl.multiply, operand0=0.01)
    add_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result, data1=multiply_result, data2=multiply_result_1, op=nl.add)
    nisa.dma_copy(dst=momentum, src=add_result)
    return weights, momentum


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((8, 12), dtype=np.float32)
    momentum = np.zeros((8, 12), dtype=np.float32)
    gradient = np.zeros((8, 12), dtype=np.float32)
    nki.simulate(lion[1])(weights, momentum, gradient)
