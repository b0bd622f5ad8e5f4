"""Pads both ends of each row with views that run backwards."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def reflect_pad(x):
    tile, padded = nl.load(x), nl.ndarray((4, 16), nl.float32)
    row, step = nl.mgrid[0:4, 0:3]
    padded[:, 3:13] = nl.copy(tile)
    padded[row, step] = nl.copy(tile[row, 3 - step])
    padded[row, 13 + step] = nl.copy(tile[row, 8 - step])
    out = nl.ndarray(padded.shape, padded.dtype, buffer=nl.shared_hbm)
    nl.store(out, padded)
    return out


def reference(x):
    return np.pad(x, ((0, 0), (3, 3)), "reflect")


if __name__ == "__main__":
    reflect_pad(np.random.default_rng(0).standard_normal((4, 10), np.float32))
