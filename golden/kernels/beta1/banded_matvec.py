"""A band matrix for each partition, stored by diagonals that run off the ends."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def banded_matvec(diagonals, x):
    bands, vector, total = nl.load(diagonals), nl.load(x), nl.zeros(x.shape, nl.float32)
    p, i = nl.mgrid[0:4, 0:9]
    for band in nl.sequential_range(5):
        j = i + band - 2
        inside = (j >= 0) & (j < 9)
        total[p, i] = nl.add(total, nl.multiply(bands[p, band, i], vector[p, j], mask=inside), mask=inside)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(diagonals, x):
    return sum(diagonals[:, band] * (x @ np.eye(9, k=2 - band)) for band in range(5))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    banded_matvec(random.standard_normal((4, 5, 9), np.float32), random.standard_normal((4, 9), np.float32))
