"""Reflects columns in a plane, by a product whose contraction has one element."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def householder(x, normal):
    tile, row = nl.load(x), nl.load(normal)
    along = nl.copy(nl.matmul(nl.load_transpose2d(normal), tile, transpose_x=True))
    scaled = nl.multiply(row, nl.multiply(nl.reciprocal(nl.sum(nl.square(row), axis=1, keepdims=True)), 2.0))
    reflected = nl.subtract(tile, nl.matmul(scaled, along, transpose_x=True))
    out = nl.ndarray(reflected.shape, reflected.dtype, buffer=nl.shared_hbm)
    nl.store(out, reflected)
    return out


def reference(x, normal):
    return (np.eye(7) - 2 * normal.T @ normal / (normal @ normal.T)) @ x


if __name__ == "__main__":
    random = np.random.default_rng(0)
    householder(random.standard_normal((7, 5), np.float32), random.standard_normal((1, 7), np.float32))
