"""Solves a positive definite system for several right-hand sides, one to a partition."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


def dot(left, right):
    return nl.sum(left * right, axis=1, keepdims=True)


@nki.jit
def conjugate_gradient(matrix, wanted):
    a, residual, x = nl.load(matrix), nl.load(wanted), nl.zeros(wanted.shape, nl.float32)
    direction = nl.copy(residual)
    for _ in nl.sequential_range(matrix.shape[0]):
        image, before = nl.matmul(direction, a), dot(residual, residual)
        stride = before / dot(direction, image)
        x += direction * stride
        residual -= image * stride
        direction[...] = residual + direction * (dot(residual, residual) / before)
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out, x)
    return out


def reference(matrix, wanted):
    return np.linalg.solve(matrix, wanted.T).T


if __name__ == "__main__":
    random = np.random.default_rng(0)
    root = random.standard_normal((4, 16), np.float32)
    conjugate_gradient(root @ root.T, random.standard_normal((6, 4), np.float32))
