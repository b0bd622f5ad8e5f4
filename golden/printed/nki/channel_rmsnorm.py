import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channel_rmsnorm(x: "float32[16, 6]"):
    out = nl.ndarray((16, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((16, 6), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    tile_1 = nl.ndarray((16, 16), dtype=nl.float32)
    nisa.memset(dst=tile_1, value=1)
    square_result = nl.ndarray((16, 6), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=tile)
    squares = nl.ndarray((16, 6), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=squares, stationary=tile_1, moving=square_result)
    scale = nl.ndarray((16, 6), dtype=nl.float32)
    nisa.activation(dst=scale, op=nl.rsqrt, data=squares, scale=0.0625)
    normed = nl.ndarray((16, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=normed, data1=tile, data2=scale, op=nl.multiply)
    nisa.dma_copy(dst=out, src=normed)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((16, 6), dtype=np.float32)
    nki.simulate(channel_rmsnorm[1])(x)
