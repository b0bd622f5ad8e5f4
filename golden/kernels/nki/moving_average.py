"""An exponential moving average, scanned a chunk at a time with its last value carried on."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def moving_average(x, keep):
    out, carried = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.zeros((x.shape[0], 1), nl.float32)
    decay = nl.full((x.shape[0], 8), keep, nl.float32)
    for start in range(0, x.shape[1], 8):
        smooth = nl.ndarray(decay.shape, nl.float32)
        nisa.tensor_tensor_scan(
            smooth, decay, nl.multiply(nl.load(x[:, start : start + 8]), 1 - keep), carried, nl.multiply, nl.add
        )
        nl.store(out[:, start : start + 8], smooth)
        carried = smooth[:, 7:]
    return out


def reference(x, keep):
    return (1 - keep) * x @ np.tril(keep ** np.subtract.outer(range(40), range(40))).T


if __name__ == "__main__":
    moving_average(np.random.default_rng(0).standard_normal((4, 40), np.float32), 0.75)
