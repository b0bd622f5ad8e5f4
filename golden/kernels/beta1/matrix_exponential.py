"""A Taylor series by Horner's rule, dividing by the loop's own index."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def matrix_exponential(matrix):
    transposed = nl.load_transpose2d(matrix)
    identity = nl.load(nl.shared_constant(np.eye(6, dtype=np.float32)))
    series = nl.copy(identity)
    for term in nl.sequential_range(12, 0, -1):
        divisor = nisa.iota(term + 0 * nl.arange(6)[:, None], nl.float32)
        series[...] = identity + nisa.nc_matmul(transposed, series) / divisor
    out = nl.ndarray(series.shape, series.dtype, buffer=nl.shared_hbm)
    nl.store(out, series)
    return out


def reference(matrix):
    values, vectors = np.linalg.eig(matrix.astype("f8"))
    return (vectors * np.exp(values) @ np.linalg.inv(vectors)).real


if __name__ == "__main__":
    matrix_exponential(np.random.default_rng(0).standard_normal((6, 6), np.float32) / 3)
