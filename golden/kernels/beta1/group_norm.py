"""Group normalisation, with one group of channels to a partition."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def group_norm(x, gain):
    tile = nl.load(x)
    centred = tile - nl.mean(tile, axis=[1, 2], keepdims=True)
    scale = nl.rsqrt(nl.mean(nl.square(centred), axis=[1, 2], keepdims=True) + 1e-5)
    normed = centred * scale * nl.load(gain).broadcast_to(x.shape)
    out = nl.ndarray(normed.shape, normed.dtype, buffer=nl.shared_hbm)
    nl.store(out, normed)
    return out


def reference(x, gain):
    return (x - x.mean((1, 2), keepdims=True)) / np.sqrt(x.var((1, 2), keepdims=True) + 1e-5) * gain


if __name__ == "__main__":
    random = np.random.default_rng(0)
    group_norm(random.standard_normal((4, 3, 10), np.float32), random.standard_normal((4, 3, 1), np.float32))
