"""The best path's score to each state, by products in the max-plus algebra."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def viterbi_scores(emissions, transitions):
    moves, seen = nl.load(transitions), nl.load(emissions)
    best = nl.zeros((5, 1), nl.float32)
    for t in nl.sequential_range(emissions.shape[1]):
        arriving = nisa.tensor_partition_reduce(nl.maximum, moves + best)
        best[...] = nl.transpose(arriving) + seen[:, nl.ds(t, 1)]
    out = nl.ndarray(best.shape, best.dtype, buffer=nl.shared_hbm)
    nl.store(out, best)
    return out


def reference(emissions, transitions):
    best = np.zeros(5)
    for column in emissions.T:
        best = (transitions.T + best).max(1) + column
    return best[:, None]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    viterbi_scores(random.standard_normal((5, 7), np.float32), random.standard_normal((5, 5), np.float32))
