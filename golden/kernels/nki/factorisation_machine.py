"""All pairwise interactions of a sample's features, in linear time."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def factorisation_machine(embeddings):
    by_factor = nl.load(embeddings).permute((0, 2, 1))
    crossed = nl.subtract(nl.square(nl.sum(by_factor, axis=2)), nl.sum(nl.square(by_factor), axis=2))
    score = nl.multiply(nl.sum(crossed, axis=1, keepdims=True), 0.5)
    out = nl.ndarray(score.shape, score.dtype, buffer=nl.shared_hbm)
    nl.store(out, score)
    return out


def reference(embeddings):
    return np.triu(embeddings @ embeddings.transpose(0, 2, 1), 1).sum((1, 2))[:, None]


if __name__ == "__main__":
    factorisation_machine(np.random.default_rng(0).standard_normal((6, 5, 4), np.float32))
