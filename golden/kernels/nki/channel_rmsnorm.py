"""RMS normalisation down the partitions, where a product with ones both sums and spreads."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channel_rmsnorm(x):
    tile = nl.load(x)
    squares, scale = nl.ndarray(x.shape, nl.float32, buffer=nl.psum), nl.ndarray(x.shape, nl.float32)
    nisa.nc_matmul(squares, nl.ones((x.shape[0], x.shape[0]), nl.float32), nl.square(tile))
    nisa.activation(scale, nl.rsqrt, squares, scale=1 / x.shape[0])
    normed = nl.multiply(tile, scale)
    out = nl.ndarray(normed.shape, normed.dtype, buffer=nl.shared_hbm)
    nl.store(out, normed)
    return out


def reference(x):
    return x / np.sqrt((x * x).mean(0))


if __name__ == "__main__":
    channel_rmsnorm(np.random.default_rng(0).standard_normal((16, 6), np.float32))
