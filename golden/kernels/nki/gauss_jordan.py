"""Eliminates an augmented matrix on each partition, skipping the pivot's own row."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gauss_jordan(systems):
    rows = nl.load(systems)
    for k in range(systems.shape[1]):
        nisa.tensor_scalar(rows[:, k], rows[:, k], nl.multiply, nl.reciprocal(rows[:, k, k : k + 1]))
        for i in range(systems.shape[1]):
            if i != k:
                factor = nl.negative(rows[:, i, k : k + 1])
                nisa.scalar_tensor_tensor(rows[:, i], rows[:, k], nl.multiply, factor, nl.add, rows[:, i])
    solution = nl.copy(rows[:, :, 4:])
    out = nl.ndarray(solution.shape, solution.dtype, buffer=nl.shared_hbm)
    nl.store(out, solution)
    return out


def reference(systems):
    return np.linalg.solve(systems[..., :4], systems[..., 4:])


if __name__ == "__main__":
    gauss_jordan(np.random.default_rng(0).random((5, 4, 6), np.float32) + 3 * np.eye(4, 6, dtype=np.float32))
