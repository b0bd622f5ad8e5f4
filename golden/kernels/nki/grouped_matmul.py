"""Groups of tokens of different sizes, each with weights of its own."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def grouped_matmul(x, weights, sizes):
    out, start = nl.ndarray((x.shape[1], weights.shape[2]), x.dtype, buffer=nl.shared_hbm), 0
    for group, size in enumerate(sizes):
        tokens = nl.ds(start, size)
        nl.store(out[tokens], nl.copy(nl.matmul(nl.load(x[:, tokens]), nl.load(weights[group]), transpose_x=True)))
        start += size
    return out


def reference(x, weights, sizes):
    return np.einsum("kt,tkn->tn", x, weights.repeat(sizes, 0))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    grouped_matmul(
        random.standard_normal((8, 17), np.float32), random.standard_normal((4, 8, 5), np.float32), (3, 9, 1, 4)
    )
