"""A weighted sum of rows, gathered by one column of indices at a time."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def embedding_bag(table, bags, weights):
    rows, shares = nl.load(bags), nl.load(weights)
    feature = nl.arange(table.shape[1])[None, :]
    total = nl.zeros((bags.shape[0], table.shape[1]), nl.float32)
    for item in nl.sequential_range(bags.shape[1]):
        total += nl.load(table[rows[:, nl.ds(item, 1)], feature]) * shares[:, nl.ds(item, 1)]
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(table, bags, weights):
    return np.einsum("bi,bif->bf", weights, table[bags])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    embedding_bag(
        random.standard_normal((30, 6), np.float32),
        random.integers(0, 30, (8, 3), np.int32),
        random.random((8, 3), np.float32),
    )
