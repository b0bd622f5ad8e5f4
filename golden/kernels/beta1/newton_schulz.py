"""The iteration that makes a gradient nearly orthogonal in the Muon optimiser."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def newton_schulz(matrix):
    x = nl.load(matrix)
    for _ in nl.sequential_range(4):
        gram = nl.copy(nisa.nc_matmul(x, x))
        x[...] = 1.5 * x - 0.5 * nl.matmul(x, gram)
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out, x)
    return out


def reference(matrix):
    u, singular, vt = np.linalg.svd(matrix, full_matrices=False)
    for _ in range(4):
        singular = 1.5 * singular - 0.5 * singular**3
    return u * singular @ vt


if __name__ == "__main__":
    newton_schulz(np.random.default_rng(0).standard_normal((12, 6), np.float32) / 6)
