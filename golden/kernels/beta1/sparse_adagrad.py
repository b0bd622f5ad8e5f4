"""Adagrad on only those rows of an embedding table that a batch used."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def sparse_adagrad(table: nt.mutable_tensor, history: nt.mutable_tensor, rows, gradient):
    row, column = nl.load(rows), nl.arange(table.shape[1])[None, :]
    g = nl.load(gradient)
    squares = nl.load(history[row, column]) + g * g
    nl.store(history[row, column], squares)
    nl.store(table[row, column], nl.load(table[row, column]) - 0.1 * g * nl.rsqrt(squares))
    return table, history


def reference(table, history, rows, gradient):
    history[rows[:, 0]] += gradient**2
    table[rows[:, 0]] -= 0.1 * gradient / np.sqrt(history[rows[:, 0]])
    return table, history


if __name__ == "__main__":
    random = np.random.default_rng(0)
    sparse_adagrad(
        random.standard_normal((20, 6), np.float32),
        random.random((20, 6), np.float32),
        np.int32([[17], [2], [9], [4]]),
        random.standard_normal((4, 6), np.float32),
    )
