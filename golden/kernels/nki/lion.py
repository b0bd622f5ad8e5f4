"""The Lion optimiser, which steps by a sign and updates its arguments in place."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def lion(weights, momentum, gradient):
    m, g = nl.load(momentum), nl.load(gradient)
    blend, w = nl.ndarray(g.shape, nl.float32), nl.load(weights)
    nisa.scalar_tensor_tensor(blend, m, nl.multiply, 9.0, nl.add, g)
    nisa.scalar_tensor_tensor(w, nl.sign(blend), nl.multiply, -0.01, nl.add, w)
    nl.store(weights, w)
    nl.store(momentum, nl.add(nl.multiply(m, 0.99), nl.multiply(g, 0.01)))
    return weights, momentum


def reference(weights, momentum, gradient):
    return weights - 0.01 * np.sign(0.9 * momentum + 0.1 * gradient), momentum + (gradient - momentum) / 100


if __name__ == "__main__":
    lion(*np.random.default_rng(0).standard_normal((3, 8, 12), np.float32))
