import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channels_last(images: "float32[3, 5, 4, 6]"):
    out = nl.ndarray((3, 4, 6, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    for n in range(3):
        images_tile = nl.ndarray((5, 24), dtype=nl.float32)
        nisa.dma_copy(dst=images_tile, src=images.reshape((15, 24))[nl.ds(5 * n, 5), :])
        turned = nl.ndarray((24, 5), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_transpose(dst=turned, data=images_tile)
        turned_copy = nl.ndarray((24, 5), dtype=nl.float32)
        nisa.tensor_copy(dst=turned_copy, src=turned)
        nisa.dma_copy(dst=out.reshape((72, 5))[nl.ds(24 * n, 24), :], src=turned_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    images = np.zeros((3, 5, 4, 6), dtype=np.float32)
    nki.simulate(channels_last[1])(images)
