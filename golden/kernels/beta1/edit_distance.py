"""Levenshtein's table a row at a time, where insertions are a min-plus scan."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def edit_distance(left, right):
    a, b = nl.load(left, dtype=nl.float32), nl.load(right, dtype=nl.float32)
    row, ones = nisa.iota(nl.mgrid[0:6, 0:8][1], nl.float32), nl.ones((6, 8), nl.float32)
    for i in nl.sequential_range(left.shape[1]):
        cheapest = row + 1.0
        swapped = row[:, :-1] + nl.not_equal(b, a[:, nl.ds(i, 1)], dtype=nl.float32)
        cheapest[:, 1:] = nl.minimum(cheapest[:, 1:], swapped)
        row[...] = nisa.tensor_tensor_scan(ones, cheapest, 99.0, nl.add, nl.minimum)
    edits = nl.copy(row[:, 7:8], dtype=nl.int32)
    out = nl.ndarray(edits.shape, edits.dtype, buffer=nl.shared_hbm)
    nl.store(out, edits)
    return out


def reference(left, right):
    table = np.add.outer(range(6), range(8))[..., None].repeat(6, 2)
    for i, j in np.ndindex(5, 7):
        indel = np.minimum(table[i, j + 1], table[i + 1, j]) + 1
        table[i + 1, j + 1] = np.minimum(indel, table[i, j] + (left[:, i] != right[:, j]))
    return table[5, 7, :, None]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    edit_distance(random.integers(0, 3, (6, 5), np.uint8), random.integers(0, 3, (6, 7), np.uint8))
