"""The trace of each partition's matrix, by a pattern that steps along its diagonal."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def traces(matrices):
    tile = nl.load(matrices)
    total = nl.sum(tile.ap([[25, 6], [6, 5]]), axis=1, keepdims=True)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(matrices):
    return np.trace(matrices, axis1=1, axis2=2)[:, None]


if __name__ == "__main__":
    traces(np.random.default_rng(0).standard_normal((6, 5, 5), np.float32))
