"""A softmax over each row, a tile of rows at a time, with a shorter last tile."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def softmax(scores):
    out = nl.ndarray(scores.shape, scores.dtype, buffer=nl.shared_hbm)
    for row in range(0, scores.shape[0], 128):
        rows = nl.ds(row, min(128, scores.shape[0] - row))
        weights = nl.softmax(nl.load(scores[rows]), axis=1)
        nl.store(out[rows], weights)
    return out


def reference(scores):
    powers = np.exp(scores.astype(np.float64))
    return powers / powers.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    softmax(np.random.default_rng(0).standard_normal((400, 24), np.float32))
