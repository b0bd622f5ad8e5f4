"""Each block of tokens meets the weights that an index, read at run time, picks."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def chosen_expert(x, weights, choices):
    out = nl.ndarray((x.shape[0], 4, 5), x.dtype, buffer=nl.shared_hbm)
    for block in range(x.shape[0]):
        expert = nl.load(choices[block : block + 1])
        chosen = nl.load(weights.ap([[5, 8], [1, 5]], scalar_offset=expert, indirect_dim=0))
        nl.store(out[block], nl.copy(nl.matmul(nl.load(x[block]), chosen, transpose_x=True)))
    return out


def reference(x, weights, choices):
    return x.transpose(0, 2, 1) @ weights[choices[:, 0]]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    chosen_expert(
        random.standard_normal((5, 8, 4), np.float32),
        random.standard_normal((6, 8, 5), np.float32),
        random.integers(0, 6, (5, 1), np.int32),
    )
