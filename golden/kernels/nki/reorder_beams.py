"""Gives each beam its parent's history, in every layer of a cache."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def reorder_beams(cache, parents):
    chosen = nl.load(parents)
    out = nl.ndarray(cache.shape, cache.dtype, buffer=nl.shared_hbm)
    for layer in range(cache.shape[0]):
        nl.store(
            out[layer], nl.load(cache.ap([[6, 4], [1, 6]], offset=24 * layer, vector_offset=chosen, indirect_dim=1))
        )
    return out


def reference(cache, parents):
    return cache[:, parents[:, 0]]


if __name__ == "__main__":
    reorder_beams(np.random.default_rng(0).standard_normal((3, 4, 6), np.float32), np.int32([[2], [2], [0], [3]]))
