import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def soft_threshold(x: "float32[6, 10]", gradient: "float32[6, 10]"):
    out = nl.ndarray((6, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    gradient_tile = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.dma_copy(dst=gradient_tile, src=gradient)
    multiply_result = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=gradient_tile, op0=nl.multiply, operand0=0.1)
    moved = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.tensor_tensor(dst=moved, data1=x_tile, data2=multiply_result, op=nl.subtract)
    inside = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.tensor_scalar(dst=inside, data=moved, op0=nl.minimum, operand0=0.3, op1=nl.maximum, operand1=-0.3)
    sparse = nl.ndarray((6, 10), dtype=nl.float32)
    nisa.tensor_tensor(dst=sparse, data1=moved, data2=inside, op=nl.subtract)
    nisa.dma_copy(dst=out, src=sparse)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 10), dtype=np.float32)
    gradient = np.zeros((6, 10), dtype=np.float32)
    nki.simulate(soft_threshold[1])(x, gradient)
