"""Counts pairs of classes by multiplying one-hot tiles, a block of samples at a time."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def confusion_matrix(predicted, actual):
    classes, counts = nl.ndarray((16, 5), nl.float32), nl.ndarray((5, 5), nl.float32, buffer=nl.psum)
    nisa.iota(classes, [[1, 5]])
    for block in range(predicted.shape[0] // 16):
        rows = nl.ds(16 * block, 16)
        hot = [
            nl.equal(classes, nl.load(side[rows], dtype=nl.float32), dtype=nl.bfloat16) for side in (actual, predicted)
        ]
        nisa.nc_matmul(counts, hot[0], hot[1], accumulate=block > 0)
    table = nl.copy(counts, dtype=nl.int32)
    out = nl.ndarray(table.shape, table.dtype, buffer=nl.shared_hbm)
    nl.store(out, table)
    return out


def reference(predicted, actual):
    return np.bincount((5 * actual + predicted).ravel(), minlength=25).reshape(5, 5)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    confusion_matrix(random.integers(0, 5, (80, 1), np.int32), random.integers(0, 5, (80, 1), np.int32))
