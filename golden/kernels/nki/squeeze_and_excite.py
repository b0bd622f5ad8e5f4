"""Weighs each channel by a small network's view of all the channels' means."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def squeeze_and_excite(x, narrow, widen):
    tile = nl.load(x)
    hidden = nl.relu(nl.matmul(nl.load(narrow), nl.mean(tile, axis=1, keepdims=True), transpose_x=True))
    weighted = nl.multiply(tile, nl.sigmoid(nl.matmul(nl.load(widen), hidden, transpose_x=True)))
    out = nl.ndarray(weighted.shape, weighted.dtype, buffer=nl.shared_hbm)
    nl.store(out, weighted)
    return out


def reference(x, narrow, widen):
    return x / (1 + np.exp(-widen.T @ np.maximum(narrow.T @ x.mean(axis=1, keepdims=True), 0)))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    squeeze_and_excite(
        random.standard_normal((12, 16), np.float32),
        random.standard_normal((12, 3), np.float32),
        random.standard_normal((3, 12), np.float32),
    )
