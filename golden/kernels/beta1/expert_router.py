"""Keeps each token's two best experts, and renormalises their weights."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def expert_router(logits):
    tile = nl.load(logits)
    best = nisa.max8(src=tile)
    kept = nl.exp(tile - best[:, 0:1]) * nl.greater_equal(tile, best[:, 1:2], dtype=nl.float32)
    weights = kept / nl.sum(kept, axis=1, keepdims=True)
    out = nl.ndarray(weights.shape, weights.dtype, buffer=nl.shared_hbm)
    nl.store(out, weights)
    return out


def reference(logits):
    kept = np.exp(logits) * (logits.argsort().argsort() >= 10)
    return kept / kept.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    expert_router(np.random.default_rng(0).standard_normal((10, 12), np.float32))
