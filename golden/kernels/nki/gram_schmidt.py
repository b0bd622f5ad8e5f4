"""Makes each partition's vectors orthonormal, each against all those before it."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gram_schmidt(vectors):
    basis = nl.load(vectors)
    for i in range(vectors.shape[1]):
        for j in range(i):
            along = nl.ndarray((vectors.shape[0], 1), nl.float32)
            nisa.tensor_reduce(along, nl.add, nl.multiply(basis[:, i], basis[:, j]), axis=1, negate=True)
            nisa.scalar_tensor_tensor(basis[:, i], basis[:, j], nl.multiply, along, nl.add, basis[:, i])
        nisa.tensor_scalar(
            basis[:, i], basis[:, i], nl.multiply, nl.rsqrt(nl.sum(nl.square(basis[:, i]), axis=1, keepdims=True))
        )
    out = nl.ndarray(basis.shape, basis.dtype, buffer=nl.shared_hbm)
    nl.store(out, basis)
    return out


def reference(vectors):
    return np.linalg.solve(np.linalg.cholesky(vectors @ vectors.transpose(0, 2, 1)), vectors)


if __name__ == "__main__":
    gram_schmidt(np.random.default_rng(0).standard_normal((3, 5, 12), np.float32))
