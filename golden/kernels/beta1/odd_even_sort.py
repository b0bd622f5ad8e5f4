"""A sorting network whose rounds alternate by the parity of the loop's index."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


def order(low, high):
    smaller = nl.minimum(low, high)
    high[...] = nl.maximum(low, high)
    low[...] = nl.copy(smaller)


@nki.jit
def odd_even_sort(x):
    tile = nl.load(x)
    for phase in nl.sequential_range(8):
        if phase % 2 == 0:
            order(tile[:, 0:8:2], tile[:, 1:8:2])
        else:
            order(tile[:, 1:7:2], tile[:, 2:8:2])
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nl.store(out, tile)
    return out


def reference(x):
    return np.sort(x)


if __name__ == "__main__":
    odd_even_sort(np.random.default_rng(0).standard_normal((6, 8), np.float32))
