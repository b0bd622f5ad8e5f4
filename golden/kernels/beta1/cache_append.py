"""Writes each sequence's new key at a position that is read at run time."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def cache_append(cache: nt.mutable_tensor, fresh, lengths):
    feature = nl.arange(cache.shape[2])[None, :]
    for sequence in nl.affine_range(cache.shape[0]):
        one = nl.ds(sequence, 1)
        nl.store(cache[sequence, nl.load(lengths[one, :]), feature], nl.load(fresh[one, :]))
    return cache


def reference(cache, fresh, lengths):
    cache[range(3), lengths[:, 0]] = fresh
    return cache


if __name__ == "__main__":
    random = np.random.default_rng(0)
    cache_append(
        random.standard_normal((3, 10, 4), np.float32),
        random.standard_normal((3, 4), np.float32),
        random.integers(0, 10, (3, 1), np.int32),
    )
