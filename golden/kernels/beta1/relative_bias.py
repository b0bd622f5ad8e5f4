"""A learned bias for each offset, loaded as a Toeplitz matrix straight from its table."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def relative_bias(scores, table):
    query, key = nl.mgrid[0:8, 0:8]
    out = nl.ndarray(scores.shape, scores.dtype, buffer=nl.shared_hbm)
    for head in nl.affine_range(scores.shape[0]):
        nl.store(out[head], nl.load(scores[head]) + nl.load(table[head, query + 7 - key]))
    return out


def reference(scores, table):
    return scores + table[:, np.subtract.outer(range(8), range(8)) + 7]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    relative_bias(random.standard_normal((2, 8, 8), np.float32), random.standard_normal((2, 15), np.float32))
