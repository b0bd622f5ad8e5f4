"""A small factorisation on each partition, by slices that shrink."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def cholesky(matrices):
    a, size = nl.load(matrices), matrices.shape[1]
    factor = nl.zeros(a.shape, nl.float32)
    for k in nl.static_range(size):
        factor[:, k:, k] = a[:, k:, k] * nl.rsqrt(a[:, k, k : k + 1])
        for j in nl.static_range(k + 1, size):
            a[:, j:, j] = a[:, j:, j] - factor[:, j:, k] * factor[:, j, k : k + 1]
    out = nl.ndarray(factor.shape, factor.dtype, buffer=nl.shared_hbm)
    nl.store(out, factor)
    return out


def reference(matrices):
    return np.linalg.cholesky(matrices)


if __name__ == "__main__":
    roots = np.random.default_rng(0).standard_normal((6, 4, 9), np.float32)
    cholesky(roots @ roots.transpose(0, 2, 1))
