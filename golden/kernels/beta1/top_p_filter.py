"""Keeps the likeliest tokens until their mass passes a threshold, among the best eight."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def top_p_filter(probabilities):
    tile = nl.load(probabilities)
    best = nisa.max8(src=tile)
    mass = nisa.tensor_tensor_scan(nl.ones(best.shape, nl.float32), best, 0.0, nl.multiply, nl.add)
    is_dropped = nl.greater_equal(mass - best, 0.5, dtype=nl.float32)
    least = nl.min(best + is_dropped, axis=1, keepdims=True)
    kept = tile * nl.greater_equal(tile, least, dtype=nl.float32)
    out = nl.ndarray(kept.shape, kept.dtype, buffer=nl.shared_hbm)
    nl.store(out, kept)
    return out


def reference(probabilities):
    likelier = (probabilities[:, None] * (probabilities[:, None] > probabilities[..., None])).sum(2)
    return np.where(likelier < 0.5, probabilities, 0)


if __name__ == "__main__":
    weights = np.random.default_rng(0).random((6, 16), np.float32)
    top_p_filter(weights / weights.sum(axis=1, keepdims=True))
