"""A compensated sum, which is right only if no step is reordered or simplified."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def kahan_sum(terms):
    total, lost = nl.zeros((4, 6), nl.float32), nl.zeros((4, 6), nl.float32)
    for i in nl.sequential_range(terms.shape[0]):
        term = nl.load(terms[i]) - lost
        larger = total + term
        lost[...] = (larger - total) - term
        total[...] = larger
    gained = total - 2.0**20 - lost
    out = nl.ndarray(gained.shape, gained.dtype, buffer=nl.shared_hbm)
    nl.store(out, gained)
    return out


def reference(terms):
    return terms.sum(0, np.float64) - 2**20


if __name__ == "__main__":
    terms = np.random.default_rng(0).random((9, 4, 6), np.float32) / 32
    terms[0] = 2**20
    kahan_sum(terms)
