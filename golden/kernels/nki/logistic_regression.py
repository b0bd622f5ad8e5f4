"""A few steps of gradient descent, with the data kept on chip both ways round."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def logistic_regression(x, labels):
    rows, columns, wanted = nl.load(x), nl.load_transpose2d(x), nl.load(labels)
    weights = nl.zeros((x.shape[1], 1), nl.float32)
    for _ in range(8):
        error = nl.subtract(nl.sigmoid(nl.matmul(columns, weights, transpose_x=True)), wanted)
        nisa.scalar_tensor_tensor(
            weights, nl.matmul(rows, error, transpose_x=True), nl.multiply, -0.05, nl.add, weights
        )
    out = nl.ndarray(weights.shape, weights.dtype, buffer=nl.shared_hbm)
    nl.store(out, weights)
    return out


def reference(x, labels):
    weights = np.zeros((4, 1))
    for _ in range(8):
        weights -= 0.05 * x.T @ (1 / (1 + np.exp(-x @ weights)) - labels)
    return weights


if __name__ == "__main__":
    random = np.random.default_rng(0)
    logistic_regression(random.standard_normal((20, 4), np.float32), random.random((20, 1), np.float32))
