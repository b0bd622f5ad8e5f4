"""Weights that are indices into a small table of values."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def codebook_lookup(codes, codebook):
    table = nl.broadcast_to(nl.load(codebook), (codes.shape[0], 16))
    weights = nl.gather_flattened(table, nl.load(codes, dtype=nl.uint32))
    out = nl.ndarray(weights.shape, weights.dtype, buffer=nl.shared_hbm)
    nl.store(out, weights)
    return out


def reference(codes, codebook):
    return codebook[0, codes]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    codebook_lookup(
        random.integers(0, 16, (8, 12), np.uint8), random.standard_normal((1, 16), np.float32).astype(np.float16)
    )
