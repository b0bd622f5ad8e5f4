import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def paged_cache_write(cache: "float32[16, 6]", fresh: "float32[5, 6]", slots: "int32[5, 1]"):
    slots_tile = nl.ndarray((5, 1), dtype=nl.int32)
    nisa.dma_copy(dst=slots_tile, src=slots)
    fresh_tile = nl.ndarray((5, 6), dtype=nl.float32)
    nisa.dma_copy(dst=fresh_tile, src=fresh)
    nisa.dma_copy(dst=cache.ap([[6, 5], [1, 6]], vector_offset=slots_tile, indirect_dim=0), src=fresh_tile, oob_mode=nisa.oob_mode.skip)
    return cache


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    cache = np.zeros((16, 6), dtype=np.float32)
    fresh = np.zeros((5, 6), dtype=np.float32)
    slots = np.zeros((5, 1), dtype=np.int32)
    nki.simulate(paged_cache_write[1])(cache, fresh, slots)
