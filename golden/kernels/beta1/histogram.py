"""Counts by comparing with the loop's index, one bin at a time."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def histogram(samples):
    tile = nl.load(samples, dtype=nl.float32)
    by_row = nl.ndarray((samples.shape[0], 7), nl.float32)
    for bin_ in nl.affine_range(7):
        by_row[:, nl.ds(bin_, 1)] = nl.sum(nl.equal(tile, bin_, dtype=nl.float32), axis=1, keepdims=True)
    counts = nisa.tensor_partition_reduce(nl.add, by_row)
    out = nl.ndarray(counts.shape, counts.dtype, buffer=nl.shared_hbm)
    nl.store(out, counts)
    return out


def reference(samples):
    return np.bincount(samples.ravel())[None]


if __name__ == "__main__":
    histogram(np.random.default_rng(0).integers(0, 7, (8, 12), np.int32))
