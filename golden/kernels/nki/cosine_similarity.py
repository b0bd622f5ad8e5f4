"""Every pair's cosine, with one side normalised before the product and one after it."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def cosine_similarity(left, right):
    a, b = nl.load(left), nl.load(right)
    unit = nl.multiply(b, nl.rsqrt(nl.sum(nl.square(b), axis=1, keepdims=True)))
    cosines = nl.multiply(
        nl.matmul(a, nl.copy(nl.transpose(unit))), nl.rsqrt(nl.sum(nl.square(a), axis=1, keepdims=True))
    )
    out = nl.ndarray(cosines.shape, cosines.dtype, buffer=nl.shared_hbm)
    nl.store(out, cosines)
    return out


def reference(left, right):
    return left @ right.T / np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    cosine_similarity(random.standard_normal((6, 8), np.float32), random.standard_normal((9, 8), np.float32))
