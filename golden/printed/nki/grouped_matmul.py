import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def grouped_matmul(x: "float32[8, 17]", weights: "float32[4, 8, 5]"):
    out = nl.ndarray((17, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((8, 3), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x[:, 0:3])
    weights_tile = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile, src=weights[0, :, :])
    product = nl.ndarray((3, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=x_tile, moving=weights_tile)
    product_copy = nl.ndarray((3, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy, src=product)
    nisa.dma_copy(dst=out[0:3, :], src=product_copy)
    x_tile_1 = nl.ndarray((8, 9), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_1, src=x[:, 3:12])
    weights_tile_1 = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile_1, src=weights[1, :, :])
    product_1 = nl.ndarray((9, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_1, stationary=x_tile_1, moving=weights_tile_1)
    product_copy_1 = nl.ndarray((9, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy_1, src=product_1)
    nisa.dma_copy(dst=out[3:12, :], src=product_copy_1)
    x_tile_2 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_2, src=x[:, 12:13])
    weights_tile_2 = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile_2, src=weights[2, :, :])
    product_2 = nl.ndarray((1, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_2, stationary=x_tile_2, moving=weights_tile_2)
    product_copy_2 = nl.ndarray((1, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy_2, src=product_2)
    nisa.dma_copy(dst=out[12:13, :], src=product_copy_2)
    x_tile_3 = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_3, src=x[:, 13:17])
    weights_tile_3 = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile_3, src=weights[3, :, :])
    product_3 = nl.ndarray((4, 5), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_3, stationary=x_tile_3, moving=weights_tile_3)
    product_copy_3 = nl.ndarray((4, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy_3, src=product_3)
    nisa.dma_copy(dst=out[13:17, :], src=product_copy_3)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((8, 17), dtype=np.float32)
    weights = np.zeros((4, 8, 5), dtype=np.float32)
    nki.simulate(grouped_matmul[1])(x, weights)
