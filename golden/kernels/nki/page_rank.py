"""A loop on the device, for as many rounds as an input says."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def page_rank(links, rounds):
    moves = nl.load(links)
    moves = nl.multiply(moves, nl.reciprocal(nl.sum(moves, axis=1, keepdims=True)))
    rank, count = nl.full((8, 1), 1 / 8, nl.float32), nisa.register_alloc()
    nisa.register_load(count, nl.load(rounds))
    for _ in nl.dynamic_range(count):
        nisa.tensor_scalar(
            rank, nl.matmul(moves, rank, transpose_x=True), nl.multiply, 0.85, op1=nl.add, operand1=0.15 / 8
        )
    out = nl.ndarray(rank.shape, rank.dtype, buffer=nl.shared_hbm)
    nl.store(out, rank)
    return out


def reference(links, rounds):
    google = 0.85 * links / links.sum(axis=1, keepdims=True) + 0.15 / 8
    return np.linalg.matrix_power(google.T, rounds.item()).mean(axis=1, keepdims=True)


if __name__ == "__main__":
    page_rank(np.random.default_rng(0).random((8, 8), np.float32) ** 4, np.int32([[3]]))
