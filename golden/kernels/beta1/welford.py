"""A running mean and variance, with the count kept in a tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def welford(samples):
    count, mean, spread = nl.zeros((6, 1), nl.float32), nl.zeros((6, 4), nl.float32), nl.zeros((6, 4), nl.float32)
    for i in nl.sequential_range(samples.shape[0]):
        x = nl.load(samples[i])
        count += 1.0
        surprise = x - mean
        mean += surprise / count
        spread += surprise * (x - mean)
    variance = spread / count
    mean_out = nl.ndarray(mean.shape, mean.dtype, buffer=nl.shared_hbm)
    nl.store(mean_out, mean)
    variance_out = nl.ndarray(variance.shape, variance.dtype, buffer=nl.shared_hbm)
    nl.store(variance_out, variance)
    return mean_out, variance_out


def reference(samples):
    return samples.mean(0), samples.var(0)


if __name__ == "__main__":
    welford(np.random.default_rng(0).standard_normal((10, 6, 4), np.float32))
