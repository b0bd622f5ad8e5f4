"""RWKV's blend of each token with the one before it."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def token_shift(x, mix):
    earlier = nl.zeros(x.shape, nl.float32)
    nisa.dma_copy(earlier[1:], x[:-1])
    tile = nl.load(x)
    blended = nl.add(tile, nl.multiply(nl.subtract(earlier, tile), nl.broadcast_to(nl.load(mix), x.shape)))
    out = nl.ndarray(blended.shape, blended.dtype, buffer=nl.shared_hbm)
    nl.store(out, blended)
    return out


def reference(x, mix):
    return (1 - mix) * x + mix * (np.eye(10, k=-1) @ x)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    token_shift(random.standard_normal((10, 6), np.float32), random.random((1, 6), np.float32))
