"""Scales a gradient by a rank-one estimate of its squares, from their row and column sums."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def adafactor(gradient):
    g = nl.load(gradient)
    squares = nl.square(g)
    by_row, by_column = nl.sum(squares, axis=1, keepdims=True), nisa.tensor_partition_reduce(nl.add, squares)
    shares = by_column / nl.sum(by_column, axis=1, keepdims=True)
    step = g * nl.rsqrt(shares.broadcast_to(g.shape) * by_row)
    out = nl.ndarray(step.shape, step.dtype, buffer=nl.shared_hbm)
    nl.store(out, step)
    return out


def reference(gradient):
    return gradient / np.sqrt(np.outer((gradient**2).sum(1), (gradient**2).sum(0)) / (gradient**2).sum())


if __name__ == "__main__":
    adafactor(np.random.default_rng(0).standard_normal((10, 14), np.float32))
