"""An embedding lookup, and its gradient: a scatter that adds where tokens repeat."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def embedding(table, tokens, upstream):
    count, width = upstream.shape
    vectors = nl.ndarray(upstream.shape, table.dtype, buffer=nl.shared_hbm)
    gradient = nl.ndarray(table.shape, table.dtype, buffer=nl.shared_hbm)
    nl.store(gradient, 0.0)
    i_p, i_f = nl.arange(32)[:, None], nl.arange(width)[None, :]
    for block in nl.sequential_range((count + 31) // 32):
        row = 32 * block + i_p
        token = nl.load(tokens[row, 0], mask=row < count)
        nl.store(vectors[row, i_f], nl.load(table[token, i_f], mask=row < count), mask=row < count)
        nl.atomic_rmw(gradient[token, i_f], nl.load(upstream[row, i_f], mask=row < count), np.add, mask=row < count)
    return vectors, gradient


def reference(table, tokens, upstream):
    one_hot = tokens == np.arange(len(table))
    return one_hot @ table, one_hot.T @ upstream


if __name__ == "__main__":
    random = np.random.default_rng(0)
    embedding(
        random.random((20, 12), np.float32),
        random.integers(0, 20, (50, 1), np.int32),
        random.random((50, 12), np.float32),
    )
