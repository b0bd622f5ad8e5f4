"""Keeps a packed batch's tokens from seeing those of other documents."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def document_mask(scores, documents):
    ids = nl.load(documents, dtype=nl.float32)
    own = nl.copy(nl.transpose(ids))
    is_same = nl.equal(nl.broadcast_to(ids, scores.shape), own, dtype=nl.uint8)
    masked = nl.full(scores.shape, -30000.0, nl.float32)
    nisa.tensor_copy_predicated(masked, nl.load(scores), is_same)
    out = nl.ndarray(masked.shape, masked.dtype, buffer=nl.shared_hbm)
    nl.store(out, masked)
    return out


def reference(scores, documents):
    return np.where(documents == documents.T, scores, -30000)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    document_mask(random.standard_normal((12, 12), np.float32), np.sort(random.integers(0, 4, (1, 12), np.int32)))
