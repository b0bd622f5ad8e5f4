"""A loop that runs backwards, around one whose bound follows it."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def suffix_sums(x):
    sums = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for first in nl.sequential_range(x.shape[0] - 1, -1, -1):
        total = nl.zeros(x.shape[1:], np.float32)
        for other in nl.sequential_range(first, x.shape[0]):
            total += nl.load(x[other])
        nl.store(sums[first], total)
    return sums


def reference(x):
    return x[::-1].cumsum(axis=0)[::-1]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    suffix_sums(random.random((4, 8, 16), np.float32))
