"""A step whose size follows the ratio of two whole-tensor norms."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def squared_norm(tile):
    total = nl.ndarray((1, 1), nl.float32)
    nisa.tensor_partition_reduce(total, nl.add, nl.sum(nl.square(tile), axis=1, keepdims=True))
    return total


@nki.jit
def lars(weights, gradient):
    w, g = nl.load(weights), nl.load(gradient)
    trust = nl.multiply(nl.sqrt(squared_norm(w)), nl.rsqrt(squared_norm(g)))
    nisa.scalar_tensor_tensor(w, g, nl.multiply, nl.broadcast_to(nl.multiply(trust, -0.1), (8, 1)), nl.add, w)
    out = nl.ndarray(w.shape, w.dtype, buffer=nl.shared_hbm)
    nl.store(out, w)
    return out


def reference(weights, gradient):
    return weights - 0.1 * np.linalg.norm(weights) / np.linalg.norm(gradient) * gradient


if __name__ == "__main__":
    random = np.random.default_rng(0)
    lars(random.standard_normal((8, 10), np.float32), random.standard_normal((8, 10), np.float32))
