import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def rotary_halves(x: "float32[6, 3, 8]", cos: "float32[6, 4]", sin: "float32[6, 4]"):
    out = nl.ndarray((6, 3, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 3, 8), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    cos_tile = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.dma_copy(dst=cos_tile, src=cos)
    sin_tile = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.dma_copy(dst=sin_tile, src=sin)
    multiply_result = nl.ndarray((6, 3, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=tile[:, :, 0:4], data2=cos_tile.ap([[4, 6], [0, 3], [1, 4]]), op=nl.multiply)
    multiply_result_1 = nl.ndarray((6, 3, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_1, data1=tile[:, :, 4:8], data2=sin_tile.ap([[4, 6], [0, 3], [1, 4]]), op=nl.multiply)
    rotated = nl.ndarray((6, 3, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=rotated[:, :, 0:4], data1=multiply_result, data2=multiply_result_1, op=nl.subtract)
    multiply_result_2 = nl.ndarray((6, 3, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_2, data1=tile[:, :, 4:8], data2=cos_tile.ap([[4, 6], [0, 3], [1, 4]]), op=nl.multiply)
    multiply_result_3 = nl.ndarray((6, 3, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_3, data1=tile[:, :, 0:4], data2=sin_tile.ap([[4, 6], [0, 3], [1, 4]]), op=nl.multiply)
    nisa.tensor_tensor(dst=rotated[:, :, 4:8], data1=multiply_result_2, data2=multiply_result_3, op=nl.add)
    nisa.dma_copy(dst=out, src=rotated)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 3, 8), dtype=np.float32)
    cos = np.zeros((6, 4), dtype=np.float32)
    sin = np.zeros((6, 4), dtype=np.float32)
    nki.simulate(rotary_halves[1])(x, cos, sin)
