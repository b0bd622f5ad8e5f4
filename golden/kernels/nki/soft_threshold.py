"""A proximal step for an L1 penalty, which sets small weights to exactly zero."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def soft_threshold(x, gradient):
    moved = nl.subtract(nl.load(x), nl.multiply(nl.load(gradient), 0.1))
    inside = nl.ndarray(x.shape, nl.float32)
    nisa.tensor_scalar(inside, moved, nl.minimum, 0.3, op1=nl.maximum, operand1=-0.3)
    sparse = nl.subtract(moved, inside)
    out = nl.ndarray(sparse.shape, sparse.dtype, buffer=nl.shared_hbm)
    nl.store(out, sparse)
    return out


def reference(x, gradient):
    return np.sign(x - gradient / 10) * np.maximum(abs(x - gradient / 10) - 0.3, 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    soft_threshold(random.standard_normal((6, 10), np.float32), random.standard_normal((6, 10), np.float32))
