"""A sum for each lag, over slices that shorten."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def autocorrelation(x):
    tile, by_lag = nl.load(x), nl.ndarray((x.shape[0], 6), nl.float32)
    for lag in range(6):
        products = nl.multiply(tile[:, lag:], tile[:, : x.shape[1] - lag])
        nisa.tensor_reduce(by_lag[:, lag], nl.add, products, axis=1)
    out = nl.ndarray(by_lag.shape, by_lag.dtype, buffer=nl.shared_hbm)
    nl.store(out, by_lag)
    return out


def reference(x):
    return np.array([np.correlate(row, row, "full")[15:21] for row in x])


if __name__ == "__main__":
    autocorrelation(np.random.default_rng(0).standard_normal((4, 16), np.float32))
