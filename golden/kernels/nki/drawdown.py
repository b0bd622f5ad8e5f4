"""The worst fall from a running peak."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def drawdown(prices):
    tile, peaks = nl.load(prices), nl.ndarray(prices.shape, nl.float32)
    nisa.tensor_tensor_scan(peaks, tile, tile, 0.0, nl.maximum, nl.maximum)
    worst = nl.max(nl.subtract(peaks, tile), axis=1, keepdims=True)
    out = nl.ndarray(worst.shape, worst.dtype, buffer=nl.shared_hbm)
    nl.store(out, worst)
    return out


def reference(prices):
    return np.triu(prices[:, :, None] - prices[:, None]).max((1, 2))[:, None]


if __name__ == "__main__":
    drawdown(np.random.default_rng(0).random((6, 20), np.float32))
