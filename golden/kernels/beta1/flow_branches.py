"""Differences between neighbouring rows: the first and the last take arms of their own."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def row_gradient(x):
    rows = x.shape[0]
    gradient = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for row in nl.affine_range(rows):
        if row == 0:
            change = nl.load(x[1]) - nl.load(x[0])
            nl.store(gradient[row], change)
        elif row < rows - 1:
            change = nl.load(x[row + 1]) - nl.load(x[row - 1])
            nl.store(gradient[row], change * 0.5)
        else:
            change = nl.load(x[row]) - nl.load(x[row - 1])
            nl.store(gradient[row], change)
    return gradient


def reference(x):
    return np.gradient(x, axis=0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    row_gradient(random.random((5, 8, 16), np.float32))
