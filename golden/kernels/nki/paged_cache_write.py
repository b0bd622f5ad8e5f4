"""Scatters new keys into a cache, skipping the padding tokens whose slot is out of range."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def paged_cache_write(cache, fresh, slots):
    target = cache.ap([[6, 5], [1, 6]], vector_offset=nl.load(slots), indirect_dim=0)
    nisa.dma_copy(target, nl.load(fresh), oob_mode=nisa.oob_mode.skip)
    return cache


def reference(cache, fresh, slots):
    is_real = slots[:, 0] < len(cache)
    cache[slots[is_real, 0]] = fresh[is_real]
    return cache


if __name__ == "__main__":
    random = np.random.default_rng(0)
    paged_cache_write(
        random.standard_normal((16, 6), np.float32),
        random.standard_normal((5, 6), np.float32),
        np.int32([[11], [99], [0], [7], [99]]),
    )
