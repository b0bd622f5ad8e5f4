"""Hamilton's product, from a table of which component meets which and with what sign."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np

SIGNS = ((1, -1, -1, -1), (1, 1, 1, -1), (1, -1, 1, 1), (1, 1, -1, 1))


@nki.jit
def quaternion_product(left, right):
    a, b, product = nl.load(left), nl.load(right), nl.zeros(left.shape, nl.float32)
    for part, signs in enumerate(SIGNS):
        for i, sign in enumerate(signs):
            combine = nl.add if sign > 0 else nl.subtract
            product[:, part] = combine(product[:, part], a[:, i] * b[:, i ^ part])
    out = nl.ndarray(product.shape, product.dtype, buffer=nl.shared_hbm)
    nl.store(out, product)
    return out


def reference(left, right):
    s, u, t, v = left[:, :1], left[:, 1:], right[:, :1], right[:, 1:]
    return np.hstack([s * t - (u * v).sum(axis=1, keepdims=True), s * v + t * u + np.cross(u, v)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    quaternion_product(random.standard_normal((8, 4), np.float32), random.standard_normal((8, 4), np.float32))
