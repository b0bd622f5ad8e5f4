import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def alpha_compositing(colours: "float32[8, 3, 10]", opacities: "float32[8, 10]"):
    out = nl.ndarray((8, 3), dtype=nl.float32, buffer=nl.shared_hbm)
    alpha = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.dma_copy(dst=alpha, src=opacities)
    reaching = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.memset(dst=reaching, value=1)
    clear = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.tensor_scalar(dst=clear, data=alpha, op0=nl.subtract, operand0=1.0, reverse0=True)
    tile = nl.ndarray((8, 9), dtype=nl.float32)
    nisa.memset(dst=tile, value=0)
    nisa.tensor_tensor_scan(dst=reaching[:, 1:10], data0=clear[:, 0:9], data1=tile, initial=1.0, op0=nl.multiply, op1=nl.add)
    multiply_result = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=alpha, data2=reaching, op=nl.multiply)
    colours_tile = nl.ndarray((8, 3, 10), dtype=nl.float32)
    nisa.dma_copy(dst=colours_tile, src=colours)
    multiply_result_1 = nl.ndarray((8, 3, 10), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_1, data1=colours_tile, data2=multiply_result.ap([[10, 8], [0, 3], [1, 10]]), op=nl.multiply)
    pixel = nl.ndarray((8, 3), dtype=nl.float32)
    nisa.tensor_reduce(dst=pixel, op=nl.add, data=multiply_result_1, axis=(2,))
    nisa.dma_copy(dst=out, src=pixel)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    colours = np.zeros((8, 3, 10), dtype=np.float32)
    opacities = np.zeros((8, 10), dtype=np.float32)
    nki.simulate(alpha_compositing[1])(colours, opacities)
