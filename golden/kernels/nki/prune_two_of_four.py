"""Structured sparsity: keeps the two largest of every four weights."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def prune_two_of_four(weights):
    tile = nl.load(weights).reshape((6, 4, 4))
    size, beaten = nl.abs(tile), nl.zeros((6, 4, 4), nl.float32)
    for rival in range(4):
        is_smaller = nl.less(size, size[:, :, rival : rival + 1].broadcast(2, 4), dtype=nl.float32)
        nisa.tensor_tensor(beaten, beaten, is_smaller, nl.add)
    nisa.scalar_tensor_tensor(tile, beaten, nl.less, 2.0, nl.multiply, tile)
    pruned = tile.reshape(weights.shape)
    out = nl.ndarray(pruned.shape, pruned.dtype, buffer=nl.shared_hbm)
    nl.store(out, pruned)
    return out


def reference(weights):
    return weights * (abs(weights).reshape(6, 4, 4).argsort().argsort() >= 2).reshape(6, 16)


if __name__ == "__main__":
    prune_two_of_four(np.random.default_rng(0).standard_normal((6, 16), np.float32))
