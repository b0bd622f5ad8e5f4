import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def triangular_matmul(upper: "float32[20, 20]", x: "float32[20, 3]"):
    out = nl.ndarray((20, 3), dtype=nl.float32, buffer=nl.shared_hbm)
    total = []
    for slot in range(3):
        total.append(nl.ndarray((4, 3), dtype=nl.float32, buffer=nl.psum))
    for i in range(2):
        block = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=block, src=upper[nl.ds((21 * i) // 5, 4), nl.ds(4 * ((21 * i) % 5), 4)])
        nisa.affine_select(dst=block, on_true_tile=block, on_false_value=0.0, pattern=[[1, 4]], channel_multiplier=-1, cmp_op=nl.greater_equal)
        x_tile = nl.ndarray((4, 3), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile, src=x[nl.ds(4 * i, 4), :])
        nisa.nc_matmul(dst=total[i], stationary=block, moving=x_tile, accumulate=i >= 1)
        total_copy = nl.ndarray((4, 3), dtype=nl.float32)
        nisa.tensor_copy(dst=total_copy, src=total[i])
        nisa.dma_copy(dst=out[nl.ds(4 * i, 4), :], src=total_copy)
        block_1 = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=block_1, src=upper[0:4, nl.ds(4 * i + 4, 4)])
        x_tile_1 = nl.ndarray((4, 3), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile_1, src=x[0:4, :])
        nisa.nc_matmul(dst=total[i + 1], stationary=block_1, moving=x_tile_1, accumulate=False)
    block = nl.ndarray((4, 4), dtype=nl.float32)
    nisa.dma_copy(dst=block, src=upper[4:8, 8:12])
    x_tile = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x[4:8, :])
    nisa.nc_matmul(dst=total[2], stationary=block, moving=x_tile, accumulate=True)
    block_2 = nl.ndarray((4, 4), dtype=nl.float32)
    nisa.dma_copy(dst=block_2, src=upper[8:12, 8:12])
    nisa.affine_select(dst=block_2, on_true_tile=block_2, on_false_value=0.0, pattern=[[1, 4]], channel_multiplier=-1, cmp_op=nl.greater_equal)
    x_tile_2 = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_2, src=x[8:12, :])
    nisa.nc_matmul(dst=total[2], stationary=block_2, moving=x_tile_2, accumulate=True)
    total_copy = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.tensor_copy(dst=total_copy, src=total[2])
    nisa.dma_copy(dst=out[8:12, :], src=total_copy)
    total_1 = nl.ndarray((4, 3), dtype=nl.float32, buffer=nl.psum)
    for i in range(3):
        block_3 = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=block_3, src=upper[nl.ds(4 * i, 4), 12:16])
        x_tile_3 = nl.ndarray((4, 3), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile_3, src=x[nl.ds(4 * i, 4), :])
        nisa.nc_matmul(dst=total_1, stationary=block_3, moving=x_tile_3, accumulate=i >= 1)
    block_4 = nl.ndarray((4, 4), dtype=nl.float32)
    nisa.dma_copy(dst=block_4, src=upper[12:16, 12:16])
    nisa.affine_select(dst=block_4, on_true_tile=block_4, on_false_value=0.0, pattern=[[1, 4]], channel_multiplier=-1, cmp_op=nl.greater_equal)
    x_tile_4 = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_4, src=x[12:16, :])
    nisa.nc_matmul(dst=total_1, stationary=block_4, moving=x_tile_4, accumulate=True)
    total_copy_1 = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.tensor_copy(dst=total_copy_1, src=total_1)
    nisa.dma_copy(dst=out[12:16, :], src=total_copy_1)
    total_2 = nl.ndarray((4, 3), dtype=nl.float32, buffer=nl.psum)
    for i in range(4):
        block_5 = nl.ndarray((4, 4), dtype=nl.float32)
        nisa.dma_copy(dst=block_5, src=upper[nl.ds(4 * i, 4), 16:20])
        x_tile_5 = nl.ndarray((4, 3), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile_5, src=x[nl.ds(4 * i, 4), :])
        nisa.nc_matmul(dst=total_2, stationary=block_5, moving=x_tile_5, accumulate=i >= 1)
    block_6 = nl.ndarray((4, 4), dtype=nl.float32)
    nisa.dma_copy(dst=block_6, src=upper[16:20, 16:20])
    nisa.affine_select(dst=block_6, on_true_tile=block_6, on_false_value=0.0, pattern=[[1, 4]], channel_multiplier=-1, cmp_op=nl.greater_equal)
    x_tile_6 = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile_6, src=x[16:20, :])
    nisa.nc_matmul(dst=total_2, stationary=block_6, moving=x_tile_6, accumulate=True)
    total_copy_2 = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.tensor_copy(dst=total_copy_2, src=total_2)
    nisa.dma_copy(dst=out[16:20, :], src=total_copy_2)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    upper = np.zeros((20, 20), dtype=np.float32)
    x = np.zeros((20, 3), dtype=np.float32)
    nki.simulate(triangular_matmul[1])(upper, x)
