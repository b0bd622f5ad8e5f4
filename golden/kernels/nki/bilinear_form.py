"""A score for each pair of vectors under each of a few matrices."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def bilinear_form(left, core, right):
    a, b = nl.load_transpose2d(left), nl.load(right)
    scores = nl.ndarray((left.shape[0], core.shape[0]), nl.float32)
    for relation in range(core.shape[0]):
        mapped = nl.matmul(a, nl.load(core[relation]), transpose_x=True)
        nisa.tensor_reduce(scores[:, relation], nl.add, nl.multiply(mapped, b), axis=1)
    out = nl.ndarray(scores.shape, scores.dtype, buffer=nl.shared_hbm)
    nl.store(out, scores)
    return out


def reference(left, core, right):
    return np.einsum("bi,rij,bj->br", left, core, right)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    bilinear_form(
        random.standard_normal((7, 5), np.float32),
        random.standard_normal((4, 5, 6), np.float32),
        random.standard_normal((7, 6), np.float32),
    )
