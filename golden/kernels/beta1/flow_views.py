"""Reshaped, strided, reversed, broadcast and reinterpreted views of the same memory."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def views(x):
    mixed = nl.ndarray((2, 4, 8), dtype=x.dtype, buffer=nl.shared_hbm)
    high_halves = nl.ndarray(x.shape, dtype=np.uint16, buffer=nl.shared_hbm)
    tile = nl.load(x)
    pairs = tile.reshape((8, 8, 2))
    total = pairs[:, :, 0] + tile[:, ::-2]
    nl.store(mixed.reshape((8, 8)), total * nl.load(x[0:1, 0:8]).broadcast_to((8, 8)))
    nl.store(high_halves, tile.view(np.uint16)[:, 1::2])
    return mixed, high_halves


def reference(x):
    return ((x[:, ::2] + x[:, ::-2]) * x[0, :8]).reshape(2, 4, 8), x.view(np.uint16)[:, 1::2]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    views(random.random((8, 16), np.float32))
