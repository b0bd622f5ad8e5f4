import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def moving_average(x: "float32[4, 40]"):
    out = nl.ndarray((4, 40), dtype=nl.float32, buffer=nl.shared_hbm)
    carried = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.memset(dst=carried, value=0)
    decay = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.memset(dst=decay, value=0.75)
    x_tile = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x[:, 0:8])
    multiply_result = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=x_tile, op0=nl.multiply, operand0=0.25)
    smooth = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.tensor_tensor_scan(dst=smooth, data0=decay, data1=multiply_result, initial=carried, op0=nl.multiply, op1=nl.add)
    nisa.dma_copy(dst=out[:, 0:8], src=smooth)
    x_tile_1 = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_1, src=x[:, 8:16])
    multiply_result_1 = nl.ndarray((4, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=x_tile_1, op0=nl.multiply, operand0=0.25)
    smooth_1 = []
    for slot in range(4):
        smooth_1.append(nl.ndarray((4, 8), dtype=nl.float32))
    nisa.tensor_tensor_scan(dst=smooth_1[0], data0=decay, data1=multiply_result_1, initial=smooth[:, 7], op0=nl.multiply, op1=nl.add)
    for start in range(3):
        nisa.dma_copy(dst=out[:, nl.ds(8 * start + 8, 8)], src=smooth_1[start])
        x_tile_2 = nl.ndarray((4, 8), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile_2, src=x[:, nl.ds(8 * start + 16, 8)])
        multiply_result_2 = nl.ndarray((4, 8), dtype=nl.float32)
        nisa.tensor_scalar(dst=multiply_result_2, data=x_tile_2, op0=nl.multiply, operand0=0.25)
        nisa.tensor_tensor_scan(dst=smooth_1[start + 1], data0=decay, data1=multiply_result_2, initial=smooth_1[start][:, 7], op0=nl.multiply, op1=nl.add)
    nisa.dma_copy(dst=out[:, 32:40], src=smooth_1[3])
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 40), dtype=np.float32)
    nki.simulate(moving_average[1])(x)
