"""The Thomas algorithm on each partition: a sweep forwards, then one backwards."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def tridiagonal_solve(bands, wanted):
    below, middle, above, x = nl.load(bands[0]), nl.load(bands[1]), nl.load(bands[2]), nl.load(wanted)
    last = wanted.shape[1] - 1
    for i in nl.sequential_range(1, last + 1):
        ratio = below[:, i] / middle[:, i - 1]
        middle[:, i] -= ratio * above[:, i - 1]
        x[:, i] -= ratio * x[:, i - 1]
    for i in nl.sequential_range(last, -1, -1):
        if i < last:
            x[:, i] -= above[:, i] * x[:, i + 1]
        x[:, i] /= middle[:, i]
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out, x)
    return out


def reference(bands, wanted):
    matrices = sum(band[:, :, None] * np.eye(6, k=offset) for offset, band in enumerate(bands, -1))
    return np.linalg.solve(matrices, wanted[..., None])[..., 0]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tridiagonal_solve(
        random.random((3, 4, 6), np.float32) + np.float32([0, 2, 0])[:, None, None],
        random.standard_normal((4, 6), np.float32),
    )
