import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def guided_denoising(x: "float32[4, 16]", predictions: "float32[4, 2, 16]"):
    out = nl.ndarray((4, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    both = nl.ndarray((4, 2, 16), dtype=nl.float32)
    nisa.dma_copy(dst=both, src=predictions)
    subtract_result = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=both[:, 1, :], data2=both[:, 0, :], op=nl.subtract)
    noise = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=noise, data=subtract_result, op0=nl.multiply, operand0=7.5, op1=nl.add, operand1=both[:, 0, :])
    x_tile = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    clean = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=clean, data=noise, op0=nl.multiply, operand0=-0.8, op1=nl.add, operand1=x_tile)
    multiply_result = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=clean, op0=nl.multiply, operand0=1.3333333333333335)
    multiply_result_1 = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=noise, op0=nl.multiply, operand0=0.6)
    earlier = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=earlier, data1=multiply_result, data2=multiply_result_1, op=nl.add)
    nisa.dma_copy(dst=out, src=earlier)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 16), dtype=np.float32)
    predictions = np.zeros((4, 2, 16), dtype=np.float32)
    nki.simulate(guided_denoising[1])(x, predictions)
