import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def blocked_matmul(left: "float32[32, 24]", right: "float32[32, 12]"):
    out = nl.ndarray((24, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    for i in range(3):
        left_tile = []
        for slot in range(4):
            left_tile.append(nl.ndarray((8, 8), dtype=nl.float32))
        for j in range(4):
            nisa.dma_copy(dst=left_tile[j], src=left[nl.ds(8 * j, 8), nl.ds(8 * i, 8)])
        for j in range(3):
            total = nl.ndarray((8, 4), dtype=nl.float32, buffer=nl.psum)
            for k in range(4):
                right_tile = nl.ndarray((8, 4), dtype=nl.float32)
                nisa.dma_copy(dst=right_tile, src=right[nl.ds(8 * k, 8), nl.ds(4 * j, 4)])
                nisa.nc_matmul(dst=total, stationary=left_tile[k], moving=right_tile, accumulate=k >= 1)
            total_copy = nl.ndarray((8, 4), dtype=nl.float32)
            nisa.tensor_copy(dst=total_copy, src=total)
            nisa.dma_copy(dst=out[nl.ds(8 * i, 8), nl.ds(4 * j, 4)], src=total_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    left = np.zeros((32, 24), dtype=np.float32)
    right = np.zeros((32, 12), dtype=np.float32)
    nki.simulate(blocked_matmul[1])(left, right)
