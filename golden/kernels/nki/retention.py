"""A recurrent form of attention, whose state decays and gains an outer product at each step."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def retention(q, k, v):
    queries, state = nl.load(q), nl.zeros((4, 5), nl.float32)
    out = nl.ndarray(v.shape, v.dtype, buffer=nl.shared_hbm)
    for t in range(v.shape[0]):
        outer = nl.matmul(nl.load(k[t : t + 1]), nl.load(v[t : t + 1]), transpose_x=True)
        nisa.scalar_tensor_tensor(state, state, nl.multiply, 0.9, nl.add, outer)
        nl.store(out[t : t + 1], nl.copy(nl.matmul(queries[:, t : t + 1], state, transpose_x=True)))
    return out


def reference(q, k, v):
    return np.tril(q.T @ k.T * 0.9 ** np.subtract.outer(range(10), range(10))) @ v


if __name__ == "__main__":
    random = np.random.default_rng(0)
    retention(
        random.standard_normal((4, 10), np.float32),
        random.standard_normal((10, 4), np.float32),
        random.standard_normal((10, 5), np.float32),
    )
