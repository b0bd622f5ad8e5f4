"""Masks for a ragged last tile, for indices before the start, and for two writes to one tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def shift_and_negate(x):
    rows, columns = x.shape
    shifted = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    p, f = nl.mgrid[0:8, 0:columns]
    for i in nl.affine_range((rows + 7) // 8):
        row = 8 * i + p
        tile = nl.zeros((8, columns), np.float32)
        tile[p, f] = nl.load(x[row, f - 2], mask=(row < rows) & (f >= 2))
        tile[p, f] = nl.negative(tile, mask=(f > row) | (f == 3))
        nl.store(shifted[row, f], tile, mask=row < rows)
    return shifted


def reference(x):
    row, column = np.indices(x.shape)
    shifted = np.pad(x, ((0, 0), (2, 0)))[:, :-2]
    return np.where((column > row) | (column == 3), -shifted, shifted)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    shift_and_negate(random.random((19, 12), np.float32))
