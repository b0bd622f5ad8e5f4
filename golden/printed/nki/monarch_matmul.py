import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def monarch_matmul(x: "float32[4, 4, 6]", first: "float32[4, 4, 4]", second: "float32[4, 4, 4]"):
    out = nl.ndarray((4, 4, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((4, 4, 6), dtype=nl.float32, buffer=nl.private_hbm)
    for i in range(4):
        first_tile = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=first_tile, src=first[i, :, :])
        x_tile = nl.ndarray((4, 6), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile, src=x[i, :, :])
        product = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=first_tile, moving=x_tile)
        product_copy = nl.ndarray((4, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=product_copy, src=product)
        nisa.dma_copy(dst=tile[:, i, :], src=product_copy)
    for i in range(4):
        second_tile = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=second_tile, src=second[i, :, :])
        tile_tile = nl.ndarray((4, 6), dtype=nl.float32)
        nisa.dma_copy(dst=tile_tile, src=tile[i, :, :])
        product = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=second_tile, moving=tile_tile)
        product_copy = nl.ndarray((4, 6), dtype=nl.float32)
        nisa.tensor_copy(dst=product_copy, src=product)
        nisa.dma_copy(dst=out[:, i, :], src=product_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 4, 6), dtype=np.float32)
    first = np.zeros((4, 4, 4), dtype=np.float32)
    second = np.zeros((4, 4, 4), dtype=np.float32)
    nki.simulate(monarch_matmul[1])(x, first, second)
