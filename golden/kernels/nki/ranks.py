"""Each element's rank in its row, by comparing two broadcast views of it."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def ranks(x):
    tile = nl.load(x)
    is_above = nl.greater(tile.expand_dim(2).broadcast(2, 9), tile.expand_dim(1).broadcast(1, 9), dtype=nl.float32)
    rank = nl.sum(is_above, axis=2, dtype=nl.int16)
    out = nl.ndarray(rank.shape, rank.dtype, buffer=nl.shared_hbm)
    nl.store(out, rank)
    return out


def reference(x):
    return x.argsort().argsort()


if __name__ == "__main__":
    ranks(np.random.default_rng(0).standard_normal((5, 9), np.float32))
