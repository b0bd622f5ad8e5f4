"""Iterates on the device until the worst error is small."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def newton_square_root(x):
    tile = nl.load(x)
    root = tile + 1.0
    is_rough = nt.scalar(True)
    while is_rough:
        root[...] = 0.5 * (root + tile / root)
        error = nl.max(nl.abs(root * root - tile), axis=1, keepdims=True)
        is_rough = nt.scalar(nl.greater(error, 1e-5, dtype=nl.int32))
    out = nl.ndarray(root.shape, root.dtype, buffer=nl.shared_hbm)
    nl.store(out, root)
    return out


def reference(x):
    return np.sqrt(x)


if __name__ == "__main__":
    newton_square_root(np.random.default_rng(0).random((1, 16), np.float32) + 1)
