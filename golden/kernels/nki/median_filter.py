"""The median of each three neighbours, from minima and maxima alone."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def median_filter(x):
    tile = nl.load(x)
    left, middle, right = tile[:, :-2], tile[:, 1:-1], tile[:, 2:]
    median = nl.maximum(nl.minimum(left, middle), nl.minimum(nl.maximum(left, middle), right))
    out = nl.ndarray(median.shape, median.dtype, buffer=nl.shared_hbm)
    nl.store(out, median)
    return out


def reference(x):
    return np.median(np.lib.stride_tricks.sliding_window_view(x, 3, 1), axis=2)


if __name__ == "__main__":
    median_filter(np.random.default_rng(0).integers(0, 256, (6, 14), np.uint8))
