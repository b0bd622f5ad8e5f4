"""Unpacks a fused projection into queries, keys and values, each with its heads outermost."""

import ml_dtypes
import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def split_heads(projected):
    tokens = projected.shape[0]
    tile = nl.load(projected).reshape((tokens, 3, 2, 4))
    q, k, v = (nl.ndarray((2, tokens, 4), projected.dtype, buffer=nl.shared_hbm) for _ in range(3))
    for head in nl.affine_range(2):
        for role, out in enumerate((q, k, v)):
            nl.store(out[head], tile[:, role, head])
    return q, k, v


def reference(projected):
    return list(projected.reshape(-1, 3, 2, 4).transpose(1, 2, 0, 3))


if __name__ == "__main__":
    split_heads(np.random.default_rng(0).standard_normal((6, 24), np.float32).astype(ml_dtypes.bfloat16))
