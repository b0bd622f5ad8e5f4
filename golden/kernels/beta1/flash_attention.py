"""Attention that sees the keys a block at a time, and rescales what it has so far."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def flash_attention(q, k, v):
    queries, rows = nl.load(q), q.shape[1]
    peak, weight, mixed = (
        nl.full((rows, 1), -1e30, nl.float32),
        nl.zeros((rows, 1), nl.float32),
        nl.zeros((rows, v.shape[1]), nl.float32),
    )
    for block in nl.sequential_range(k.shape[1] // 16):
        keys = nl.ds(16 * block, 16)
        scores = nisa.nc_matmul(queries, nl.load(k[:, keys]))
        higher = nl.maximum(peak, nl.max(scores, axis=1, keepdims=True))
        decay, powers = nl.exp(peak - higher), nl.exp(scores - higher)
        weight[...] = weight * decay + nl.sum(powers, axis=1, keepdims=True)
        mixed[...] = mixed * decay + nl.matmul(powers, nl.load(v[keys, :]))
        peak[...] = higher
    attended = mixed / weight
    out = nl.ndarray(attended.shape, attended.dtype, buffer=nl.shared_hbm)
    nl.store(out, attended)
    return out


def reference(q, k, v):
    return np.exp(q.T @ k) @ v / np.exp(q.T @ k).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    flash_attention(
        random.standard_normal((8, 12), np.float32) / 2,
        random.standard_normal((8, 48), np.float32),
        random.standard_normal((48, 8), np.float32),
    )
