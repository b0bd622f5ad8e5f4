"""Hillis and Steele's scan, with a shift that doubles each round."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def doubling_prefix_sum(x):
    tile, shift = nl.load(x), 1
    while shift < x.shape[1]:
        summed = nl.copy(tile)
        nisa.tensor_tensor(summed[:, shift:], tile[:, shift:], tile[:, :-shift], nl.add)
        tile, shift = summed, 2 * shift
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nl.store(out, tile)
    return out


def reference(x):
    return x.cumsum(1)


if __name__ == "__main__":
    doubling_prefix_sum(np.random.default_rng(0).integers(-(2**25), 2**25, (4, 27), np.int32))
