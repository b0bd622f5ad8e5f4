import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dynamic_crop(image: "float32[10, 12]", corner: "int32[2, 1]"):
    out = nl.ndarray((4, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    corner_tile = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.dma_copy(dst=corner_tile, src=corner[0:1, :])
    rows = nl.ndarray((4, 12), dtype=nl.float32)
    nisa.dma_copy(dst=rows, src=image.ap([[12, 4], [1, 12]], scalar_offset=corner_tile, indirect_dim=0))
    corner_tile_1 = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.dma_copy(dst=corner_tile_1, src=corner[1:2, :])
    window = nl.ndarray((4, 5), dtype=nl.float32)
    nisa.tensor_copy(dst=window, src=rows.ap([[12, 4], [1, 5]], scalar_offset=corner_tile_1, indirect_dim=1))
    nisa.dma_copy(dst=out, src=window)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    image = np.zeros((10, 12), dtype=np.float32)
    corner = np.zeros((2, 1), dtype=np.int32)
    nki.simulate(dynamic_crop[1])(image, corner)
