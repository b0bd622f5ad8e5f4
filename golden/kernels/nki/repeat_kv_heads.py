"""Repeats each head for the queries that share it, by one DMA with a stride of zero."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def repeat_kv_heads(heads):
    count, tokens, width = heads.shape
    out = nl.ndarray((count, 3, tokens, width), heads.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, heads.expand_dim(1).broadcast(1, 3))
    return out


def reference(heads):
    return np.stack([heads] * 3, 1)


if __name__ == "__main__":
    repeat_kv_heads(np.random.default_rng(0).standard_normal((2, 5, 4), np.float32).astype(ml_dtypes.bfloat16))
