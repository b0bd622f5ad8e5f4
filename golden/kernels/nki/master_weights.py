"""Unscales a float16 gradient, steps float32 weights, and gives a bfloat16 copy of them."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def master_weights(master, gradient):
    full = nl.load(master)
    nisa.scalar_tensor_tensor(full, nl.load(gradient), nl.multiply, -1 / 1024, nl.add, full)
    narrow = nl.copy(full, dtype=nl.bfloat16)
    full_out = nl.ndarray(full.shape, full.dtype, buffer=nl.shared_hbm)
    nl.store(full_out, full)
    narrow_out = nl.ndarray(narrow.shape, narrow.dtype, buffer=nl.shared_hbm)
    nl.store(narrow_out, narrow)
    return full_out, narrow_out


def reference(master, gradient):
    full = master - gradient.astype("f4") / 1024
    return full, full.astype(ml_dtypes.bfloat16)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    master_weights(
        random.standard_normal((8, 12), np.float32),
        (100 * random.standard_normal((8, 12), np.float32)).astype(np.float16),
    )
