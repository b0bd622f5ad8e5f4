"""Gives each head's vector unit length, by a view that splits the features into heads."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def qk_norm(x):
    heads = nl.load(x).reshape_dim(1, (3, 8))
    scale = nl.rsqrt(nl.sum(nl.square(heads), axis=2, keepdims=True))
    unit = nl.multiply(heads, scale.broadcast(2, 8)).flatten_dims(1, 2)
    out = nl.ndarray(unit.shape, unit.dtype, buffer=nl.shared_hbm)
    nl.store(out, unit)
    return out


def reference(x):
    return x / np.linalg.norm(x.reshape(6, 3, 8), axis=2).repeat(8, 1)


if __name__ == "__main__":
    qk_norm(np.random.default_rng(0).standard_normal((6, 24), np.float32))
