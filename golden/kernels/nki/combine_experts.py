"""Gathers each token's two results from where its experts left them, and blends them."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def combine_experts(results, places, weights):
    rows, shares, total = nl.load(places), nl.load(weights), nl.zeros((8, 6), nl.float32)
    for choice in range(2):
        picked = nl.load(results.vector_select(0, rows[:, choice : choice + 1]))
        nisa.tensor_tensor(total, total, nl.multiply(picked, shares[:, choice : choice + 1]), nl.add)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(results, places, weights):
    return (results[places] * weights[..., None]).sum(1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    combine_experts(
        random.standard_normal((16, 6), np.float32),
        random.permutation(16).astype(np.int32).reshape(8, 2),
        random.random((8, 2), np.float32),
    )
