import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def affine_quantise(x: "float32[5, 12]"):
    levels_out = nl.ndarray((5, 12), dtype=nl.uint8, buffer=nl.shared_hbm)
    low_out = nl.ndarray((5, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((5, 12), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    low = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=low, op=nl.minimum, data=tile, axis=(1,), keepdims=True)
    tile_max = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=tile_max, op=nl.maximum, data=tile, axis=(1,), keepdims=True)
    subtract_result = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=tile_max, data2=low, op=nl.subtract)
    reciprocal_result = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=subtract_result)
    steps = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=steps, data=reciprocal_result, op0=nl.multiply, operand0=255.0)
    levels = nl.ndarray((5, 12), dtype=nl.uint8)
    nisa.tensor_scalar(dst=levels, data=tile, op0=nl.subtract, operand0=low, op1=nl.multiply, operand1=steps)
    nisa.dma_copy(dst=levels_out, src=levels)
    nisa.dma_copy(dst=low_out, src=low)
    return levels_out, low_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((5, 12), dtype=np.float32)
    nki.simulate(affine_quantise[1])(x)
