import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def double_buffered_matmul(left: "float32[9, 8, 6]", right: "float32[9, 8, 5]"):
    out = nl.ndarray((6, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = []
    for slot in range(2):
        tile.append(nl.ndarray((8, 6), dtype=nl.float32))
    nisa.dma_copy(dst=tile[0], src=left[0, :, :])
    tile_1 = []
    for slot in range(2):
        tile_1.append(nl.ndarray((8, 5), dtype=nl.float32))
    nisa.dma_copy(dst=tile_1[0], src=right[0, :, :])
    total = nl.ndarray((6, 5), dtype=nl.float32, buffer=nl.psum)
    for i in range(4):
        for j in range(2):
            nisa.dma_copy(dst=tile[1 - j], src=left[2 * i + j + 1, :, :])
            nisa.dma_copy(dst=tile_1[1 - j], src=right[2 * i + j + 1, :, :])
            nisa.nc_matmul(dst=total, stationary=tile[j], moving=tile_1[j], accumulate=2 * i + j >= 1)
    nisa.nc_matmul(dst=total, stationary=tile[0], moving=tile_1[0], accumulate=True)
    product = nl.ndarray((6, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=product, src=total)
    nisa.dma_copy(dst=out, src=product)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    left = np.zeros((9, 8, 6), dtype=np.float32)
    right = np.zeros((9, 8, 5), dtype=np.float32)
    nki.simulate(double_buffered_matmul[1])(left, right)
