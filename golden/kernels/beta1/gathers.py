"""Gathers along the free axis: by a list that 16 partitions share, and by each partition's own."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def gathers(values, shared, own):
    x, index = nl.load(values), nl.load(shared)
    i_p = nl.arange(32)[:, None]
    pairs = nisa.local_gather(x, index, num_elem_per_idx=2, num_valid_indices=20)
    singles = nl.zeros((32, 32), np.float32)
    singles[...] = nisa.local_gather(x, index, mask=i_p < 16)
    picked = nl.zeros((32, 5), np.float32)
    picked[...] = nl.gather_flattened(x, nl.load(own), mask=i_p < 20)
    pairs_out = nl.ndarray(pairs.shape, pairs.dtype, buffer=nl.shared_hbm)
    nl.store(pairs_out, pairs)
    singles_out = nl.ndarray(singles.shape, singles.dtype, buffer=nl.shared_hbm)
    nl.store(singles_out, singles)
    picked_out = nl.ndarray(picked.shape, picked.dtype, buffer=nl.shared_hbm)
    nl.store(picked_out, picked)
    return pairs_out, singles_out, picked_out


def reference(values, shared, own):
    row = np.arange(32)[:, None]
    lists = np.stack([shared[:16].T.ravel(), shared[16:].T.ravel()]).repeat(16, axis=0)
    pairs = np.stack([values[row, lists[:, :20]], values[row, lists[:, :20] + 1]], axis=2)
    return pairs, values[row, lists] * (row < 16), values[row, own] * (row < 20)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    gathers(
        random.random((32, 24), np.float32),
        random.integers(0, 23, (32, 2), np.uint16),
        random.integers(0, 24, (32, 5), np.uint32),
    )
