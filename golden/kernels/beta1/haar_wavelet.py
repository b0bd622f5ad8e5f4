"""A pyramid of averages and differences, by a Python loop over tiles that halve."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def haar_wavelet(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    level, width = nl.load(x), x.shape[1]
    while width > 1:
        width //= 2
        nl.store(out[:, width : 2 * width], (level[:, 0::2] - level[:, 1::2]) * 0.5)
        level = (level[:, 0::2] + level[:, 1::2]) * 0.5
    nl.store(out[:, 0:1], level)
    return out


def reference(x):
    details = [-np.diff(x.reshape(4, count, 2, -1).mean(3))[..., 0] / 2 for count in (1, 2, 4, 8)]
    return np.hstack([x.mean(axis=1, keepdims=True), *details])


if __name__ == "__main__":
    haar_wavelet(np.random.default_rng(0).standard_normal((4, 16), np.float32))
