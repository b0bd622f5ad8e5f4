"""Sums over the blocks at or before each one, in a triangular nest that `loop_reduce` folds."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def causal_block_sums(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for i in nl.affine_range(x.shape[0]):
        total = nl.zeros((x.shape[1], x.shape[2]), nl.float32)
        for j in nl.affine_range(x.shape[0]):
            total[...] = nl.loop_reduce(nl.load(x[j], mask=j <= i), nl.add, loop_indices=[j], mask=j <= i)
        nl.store(out[i], total)
    return out


def reference(x):
    return x.cumsum(0)


if __name__ == "__main__":
    causal_block_sums(np.random.default_rng(0).standard_normal((5, 4, 6), np.float32))
