import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dilated_conv1d(x: "float32[5, 24]", filters: "float32[4, 5, 6]"):
    out = nl.ndarray((6, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    signal = nl.ndarray((5, 24), dtype=nl.float32)
    nisa.dma_copy(dst=signal, src=x)
    total = nl.ndarray((6, 8), dtype=nl.float32, buffer=nl.psum)
    for tap in range(4):
        filters_tile = nl.ndarray((5, 6), dtype=nl.float32)
        nisa.dma_copy(dst=filters_tile, src=filters[tap, :, :])
        nisa.nc_matmul(dst=total, stationary=filters_tile, moving=signal.reshape((5, 12, 2))[:, nl.ds((3 * tap) // 2, 8), (3 * tap) % 2], accumulate=tap >= 1)
    features = nl.ndarray((6, 8), dtype=nl.float32)
    nisa.tensor_copy(dst=features, src=total)
    nisa.dma_copy(dst=out, src=features)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((5, 24), dtype=np.float32)
    filters = np.zeros((4, 5, 6), dtype=np.float32)
    nki.simulate(dilated_conv1d[1])(x, filters)
