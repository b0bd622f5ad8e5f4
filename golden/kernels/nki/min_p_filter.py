"""Drops the tokens that are under a tenth as likely as the best."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def min_p_filter(logits):
    tile = nl.load(logits)
    floor = nl.add(nl.max(tile, axis=1, keepdims=True), float(np.log(0.1)))
    kept = nl.ndarray(logits.shape, nl.float32)
    nisa.select_reduce(kept, nl.greater_equal(tile, floor, dtype=nl.uint8), tile, -np.inf)
    out = nl.ndarray(kept.shape, kept.dtype, buffer=nl.shared_hbm)
    nl.store(out, kept)
    return out


def reference(logits):
    return np.where(np.exp(logits) >= np.exp(logits).max(axis=1, keepdims=True) / 10, logits, -np.inf)


if __name__ == "__main__":
    min_p_filter(2 * np.random.default_rng(0).standard_normal((6, 16), np.float32))
