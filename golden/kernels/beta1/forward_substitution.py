"""A triangular system on each partition, with an inner loop that grows."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def forward_substitution(lower, wanted):
    a, x = nl.load(lower), nl.load(wanted)
    for i in nl.sequential_range(wanted.shape[1]):
        for j in nl.sequential_range(i):
            x[:, i] = x[:, i] - a[:, i, j] * x[:, j]
        x[:, i] = x[:, i] / a[:, i, i]
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out, x)
    return out


def reference(lower, wanted):
    return np.linalg.solve(np.tril(lower), wanted[..., None])[..., 0]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    forward_substitution(random.random((4, 5, 5), np.float32) + 1, random.standard_normal((4, 5), np.float32))
