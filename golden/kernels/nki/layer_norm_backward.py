"""The input gradient of layer normalisation, from the saved output and scale."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def layer_norm_backward(normed, upstream, scale):
    y, dy = nl.load(normed), nl.load(upstream)
    along = nl.mean(nl.multiply(dy, y), axis=1, keepdims=True)
    dx = nl.ndarray(y.shape, nl.float32)
    nisa.scalar_tensor_tensor(dx, y, nl.multiply, along, nl.subtract, dy, reverse1=True)
    nisa.tensor_scalar(
        dx, dx, nl.subtract, nl.mean(dy, axis=1, keepdims=True), op1=nl.multiply, operand1=nl.load(scale)
    )
    out = nl.ndarray(dx.shape, dx.dtype, buffer=nl.shared_hbm)
    nl.store(out, dx)
    return out


def reference(normed, upstream, scale):
    return np.einsum("rij,rj->ri", np.eye(12) - (1 + normed[:, :, None] * normed[:, None]) / 12, upstream) * scale


if __name__ == "__main__":
    random = np.random.default_rng(0)
    layer_norm_backward(
        random.standard_normal((8, 12), np.float32),
        random.standard_normal((8, 12), np.float32),
        random.random((8, 1), np.float32),
    )
