"""RMS normalisation over a grid of tiles, with one row of weights repeated across the partitions."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def rmsnorm(x, weight):
    width = x.shape[1]
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    source, target = nl.tiles(x, tile_shape=(128, width)), nl.tiles(out, tile_shape=(128, width))
    gain = nl.broadcast_to(nl.load(weight), (128, width))
    for i in range(source.shape[0]):
        y = nl.rms_norm(nl.load(source[i].data), gain, axis=1, n=width)
        nl.store(target[i].data, y)
    return out


def reference(x, weight):
    return x / np.sqrt(np.square(x.astype(np.float64)).mean(axis=1, keepdims=True) + 1e-6) * weight


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rmsnorm(random.standard_normal((384, 32), np.float32), random.random((1, 32), np.float32))
