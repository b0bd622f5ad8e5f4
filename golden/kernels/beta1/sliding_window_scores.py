"""Causal scores in a band, where blocks that lie wholly outside it are never multiplied."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def sliding_window_scores(q, k):
    length = q.shape[1]
    out = nl.ndarray((length, length), q.dtype, buffer=nl.shared_hbm)
    row, column = nl.mgrid[0:8, 0:8]
    for i in nl.affine_range(length // 8):
        for j in nl.affine_range(length // 8):
            scores = nl.zeros((8, 8), nl.float32)
            if j <= i and i - j <= 1:
                lag = 8 * (i - j) + row - column
                full = nl.copy(nisa.nc_matmul(nl.load(q[:, nl.ds(8 * i, 8)]), nl.load(k[:, nl.ds(8 * j, 8)])))
                scores[...] = nisa.affine_select(lag < 6, nisa.affine_select(lag >= 0, full, 0.0), 0.0)
            nl.store(out[8 * i + row, 8 * j + column], scores)
    return out


def reference(q, k):
    return np.triu(np.tril(q.T @ k), -5)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    sliding_window_scores(random.standard_normal((4, 32), np.float32), random.standard_normal((4, 32), np.float32))
