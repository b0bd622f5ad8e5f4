"""The mean of a tuple of tensors, added up by DMA on the way in."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def checkpoint_average(checkpoints):
    total = nl.ndarray(checkpoints[0].shape, nl.float32)
    nisa.dma_compute(total, list(checkpoints), nl.add)
    mean = nl.multiply(total, 1 / len(checkpoints))
    out = nl.ndarray(mean.shape, mean.dtype, buffer=nl.shared_hbm)
    nl.store(out, mean)
    return out


def reference(checkpoints):
    return np.mean(checkpoints, axis=0)


if __name__ == "__main__":
    checkpoint_average(tuple(np.random.default_rng(0).standard_normal((4, 6, 10), np.float32)))
