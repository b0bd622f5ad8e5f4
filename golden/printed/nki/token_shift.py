import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def token_shift(x: "float32[10, 6]", mix: "float32[1, 6]"):
    out = nl.ndarray((10, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    earlier = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.memset(dst=earlier, value=0)
    nisa.dma_copy(dst=earlier[1:10, :], src=x[0:9, :])
    tile = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    subtract_result = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=earlier, data2=tile, op=nl.subtract)
    mix_tile = nl.ndarray((1, 6), dtype=nl.float32)
    nisa.dma_copy(dst=mix_tile, src=mix)
    rows = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=rows, src=mix_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    multiply_result = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=subtract_result, data2=rows, op=nl.multiply)
    blended = nl.ndarray((10, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=blended, data1=tile, data2=multiply_result, op=nl.add)
    nisa.dma_copy(dst=out, src=blended)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((10, 6), dtype=np.float32)
    mix = np.zeros((1, 6), dtype=np.float32)
    nki.simulate(token_shift[1])(x, mix)
