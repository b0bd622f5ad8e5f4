"""Blocks ahead of the partition axis, filled in one order and read in another."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def interleave(x):
    woven = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    blocks = nl.ndarray((2, 3, nl.par_dim(8), 16), dtype=x.dtype)
    for i in nl.affine_range(6):
        blocks[i // 3, i % 3] = nl.load(x[i])
    for i in nl.affine_range(6):
        nl.store(woven[i], blocks[i % 2, i // 2])
    return woven


def reference(x):
    return x[[0, 3, 1, 4, 2, 5]]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    interleave(random.random((6, 8, 16), np.float32))
