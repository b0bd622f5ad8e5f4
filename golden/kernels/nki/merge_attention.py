"""Combines attention over separate parts of a cache, by their log-sum-exps."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def merge_attention(partials, log_sums):
    shares, merged = nl.softmax(nl.load(log_sums)), nl.zeros((partials.shape[1], partials.shape[2]), nl.float32)
    for part in range(partials.shape[0]):
        nisa.scalar_tensor_tensor(
            merged, nl.load(partials[part]), nl.multiply, shares[:, part : part + 1], nl.add, merged
        )
    out = nl.ndarray(merged.shape, merged.dtype, buffer=nl.shared_hbm)
    nl.store(out, merged)
    return out


def reference(partials, log_sums):
    return np.einsum("pqd,qp->qd", partials, np.exp(log_sums)) / np.exp(log_sums).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    merge_attention(random.standard_normal((5, 6, 8), np.float32), random.standard_normal((6, 5), np.float32))
