"""Batch normalisation for inference, folded into the scale and bias of one activation."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def folded_batch_norm(images, statistics):
    stats = nl.load(statistics)
    scale = nl.multiply(stats[:, 2:3], nl.rsqrt(nl.add(stats[:, 1:2], 1e-3)))
    bias = nl.subtract(stats[:, 3:4], nl.multiply(stats[:, 0:1], scale))
    out = nl.ndarray(images.shape, images.dtype, buffer=nl.shared_hbm)
    for n in range(images.shape[0]):
        tile = nl.load(images[n])
        nisa.activation(tile, nl.relu, tile, bias=bias, scale=scale)
        nl.store(out[n], tile)
    return out


def reference(images, statistics):
    mean, variance, gain, shift = statistics.T[..., None]
    return np.maximum((images - mean) / np.sqrt(variance + 1e-3) * gain + shift, 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    folded_batch_norm(random.standard_normal((4, 6, 10), np.float32), random.random((6, 4), np.float32))
