"""Addition on a grid of programs. The tiles overhang the matrix, and a mask trims them."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def masked_add(a, b):
    out = nl.ndarray(a.shape, dtype=a.dtype, buffer=nl.shared_hbm)
    row = nl.program_id(0) * 128 + nl.arange(128)[:, None]
    column = nl.program_id(1) * 256 + nl.arange(256)[None, :]
    inside = (row < a.shape[0]) & (column < a.shape[1])
    left = nl.load(a[row, column], mask=inside)
    right = nl.load(b[row, column], mask=inside)
    total = nl.add(left, right, mask=inside)
    nl.store(out[row, column], total, mask=inside)
    return out


if __name__ == "__main__":
    a, b = np.random.default_rng(0).random((2, 300, 400), np.float32)
    np.testing.assert_array_equal(masked_add[3, 2](a, b), a + b)
    print("masked_add matches numpy")
