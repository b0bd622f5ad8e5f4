"""Layer normalisation by `bn_stats`, with a shorter last tile."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def layer_norm(x, affine):
    rows, width = x.shape
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    gain, shift = (nl.broadcast_to(nl.load(affine[at : at + 1]), (16, width)) for at in (0, 1))
    for start in range(0, rows, 16):
        size = min(16, rows - start)
        tile, stats, moments = (
            nl.load(x[start : start + size]),
            nl.ndarray((size, 6), nl.float32),
            nl.ndarray((size, 2), nl.float32),
        )
        nisa.bn_stats(stats, tile)
        nisa.bn_aggr(moments, stats)
        scale = nl.rsqrt(nl.add(moments[:, 1:], 1e-5))
        nisa.tensor_scalar(tile, tile, nl.subtract, moments[:, :1], op1=nl.multiply, operand1=scale)
        nl.store(out[start : start + size], nl.add(nl.multiply(tile, gain[:size]), shift[:size]))
    return out


def reference(x, affine):
    return (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5) * affine[0] + affine[1]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    layer_norm(random.standard_normal((56, 12), np.float32), random.standard_normal((2, 12), np.float32))
