import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channel_shuffle(x: "float32[32, 5]"):
    out = nl.ndarray((32, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((32, 5), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    shuffled = nl.ndarray((32, 5), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=shuffled, src=x_tile, shuffle_mask=[0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27, 4, 12, 20, 28, 5, 13, 21, 29, 6, 14, 22, 30, 7, 15, 23, 31])
    nisa.dma_copy(dst=out, src=shuffled)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((32, 5), dtype=np.float32)
    nki.simulate(channel_shuffle[1])(x)
