"""A softmax with one more logit for each head, which takes weight and gives no value."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def attention_sinks(scores, sinks):
    extended = nl.ndarray((scores.shape[0], scores.shape[1] + 1), nl.float32)
    nisa.dma_copy(extended[:, :-1], scores)
    nisa.dma_copy(extended[:, -1:], sinks)
    weights = nl.softmax(extended)[:, :-1]
    out = nl.ndarray(weights.shape, weights.dtype, buffer=nl.shared_hbm)
    nl.store(out, weights)
    return out


def reference(scores, sinks):
    return np.exp(scores) / (np.exp(scores).sum(axis=1, keepdims=True) + np.exp(sinks))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    attention_sinks(random.standard_normal((8, 15), np.float32), random.standard_normal((8, 1), np.float32))
