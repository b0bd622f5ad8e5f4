"""How many of a draft's tokens stand, up to the first that the large model would not choose."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def accepted_drafts(drafted, verified):
    matches = nl.equal(nl.load(drafted), nl.load(verified), dtype=nl.float32)
    unbroken = nl.ndarray(drafted.shape, nl.float32)
    nisa.tensor_tensor_scan(unbroken, matches, matches, 1.0, nl.multiply, nl.minimum)
    accepted = nl.sum(unbroken, axis=1, dtype=nl.int32, keepdims=True)
    out = nl.ndarray(accepted.shape, accepted.dtype, buffer=nl.shared_hbm)
    nl.store(out, accepted)
    return out


def reference(drafted, verified):
    return np.column_stack([drafted != verified, np.ones(16)]).argmax(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    accepted_drafts(random.integers(0, 2, (16, 4), np.int32), random.integers(0, 2, (16, 4), np.int32))
