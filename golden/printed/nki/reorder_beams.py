import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def reorder_beams(cache: "float32[3, 4, 6]", parents: "int32[4, 1]"):
    out = nl.ndarray((3, 4, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    chosen = nl.ndarray((4, 1), dtype=nl.int32)
    nisa.dma_copy(dst=chosen, src=parents)
    for layer in range(3):
        cache_tile = nl.ndarray((4, 6), dtype=nl.float32)
        nisa.dma_copy(dst=cache_tile, src=cache.ap([[6, 4], [1, 6]], offset=24 * layer, vector_offset=chosen, indirect_dim=1))
        nisa.dma_copy(dst=out[layer, :, :], src=cache_tile)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    cache = np.zeros((3, 4, 6), dtype=np.float32)
    parents = np.zeros((4, 1), dtype=np.int32)
    nki.simulate(reorder_beams[1])(cache, parents)
