"""Constant tensors, special floats, and a plain value among the results."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np

WEIGHTS = np.array([[0.1, -0.0, 1e-45, np.inf]], np.float32)


@nki.jit
def weigh(x):
    weighted = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    weights = nl.shared_constant(WEIGHTS)
    identity = nl.shared_identity_matrix(4, np.float32)
    product = nl.load(x) * nl.load(weights) + nl.load(identity)
    bounded = nl.minimum(nl.maximum(product, -np.inf), 2.5)
    nl.store(weighted, bounded)
    return weighted, "weighted"


def reference(x):
    return np.minimum(x * WEIGHTS + np.identity(4), 2.5)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    weigh(random.random((4, 4), np.float32))
