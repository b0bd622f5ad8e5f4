"""A penalty for distance, with a slope that halves from one head to the next."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def alibi(scores):
    query, key = nl.mgrid[0:8, 0:8]
    distance = nl.abs(nisa.iota(query - key, nl.float32))
    out = nl.ndarray(scores.shape, scores.dtype, buffer=nl.shared_hbm)
    for head in nl.static_range(scores.shape[0]):
        nl.store(out[head], nl.load(scores[head]) - distance * 0.5 ** (head + 1))
    return out


def reference(scores):
    return scores - abs(np.subtract.outer(range(8), range(8))) / np.array([2, 4, 8])[:, None, None]


if __name__ == "__main__":
    alibi(np.random.default_rng(0).standard_normal((3, 8, 8), np.float32))
