"""A Kronecker product, written to rows that are a stride apart."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def kronecker(left, right):
    (m, n), (p, q) = left.shape, right.shape
    out = nl.ndarray((m * p, n * q), left.dtype, buffer=nl.shared_hbm)
    a = nl.load(left)
    row, column = nl.mgrid[0:m, 0:q]
    for i in nl.affine_range(p):
        line = nl.load(right[nl.ds(i, 1), :]).broadcast_to((m, q))
        for j in nl.affine_range(n):
            nl.store(out[p * row + i, q * j + column], line * a[:, nl.ds(j, 1)])
    return out


def reference(left, right):
    return np.kron(left, right)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    kronecker(random.standard_normal((4, 3), np.float32), random.standard_normal((2, 5), np.float32))
