"""Blocks at or below the diagonal, with scores laid out so that none is ever transposed."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def causal_flash_attention(q, k, v):
    out = nl.ndarray(v.shape, v.dtype, buffer=nl.shared_hbm)
    ones = nl.ones((8, 1), nl.float32)
    for i in range(v.shape[0] // 8):
        queries, mixed, weight = (
            nl.load(q[:, nl.ds(8 * i, 8)]),
            nl.ndarray((8, v.shape[1]), nl.float32, buffer=nl.psum),
            nl.ndarray((8, 1), nl.float32, buffer=nl.psum),
        )
        for j in range(i + 1):
            powers = nl.exp(nl.matmul(nl.load(k[:, nl.ds(8 * j, 8)]), queries, transpose_x=True))
            nisa.affine_select(powers, [[1, 8]], -1, powers, 0.0, nl.greater_equal, offset=8 * (i - j))
            nisa.nc_matmul(mixed, powers, nl.load(v[nl.ds(8 * j, 8)]), accumulate=j > 0)
            nisa.nc_matmul(weight, powers, ones, accumulate=j > 0)
        nl.store(out[nl.ds(8 * i, 8)], nl.multiply(mixed, nl.reciprocal(weight)))
    return out


def reference(q, k, v):
    powers = np.tril(np.exp(q.T @ k))
    return powers @ v / powers.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    causal_flash_attention(
        random.standard_normal((4, 40), np.float32) / 2,
        random.standard_normal((4, 40), np.float32),
        random.standard_normal((40, 6), np.float32),
    )
