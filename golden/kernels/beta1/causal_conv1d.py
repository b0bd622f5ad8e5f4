"""A depthwise convolution over a tile that is padded on its left."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def causal_conv1d(x, taps):
    channels, length = x.shape
    padded, weights, total = nl.zeros((channels, length + 3), nl.float32), nl.load(taps), nl.zeros(x.shape, nl.float32)
    padded[:, 3:] = nl.load(x)
    for tap in nl.sequential_range(4):
        total += padded[:, nl.ds(tap, length)] * weights[:, nl.ds(tap, 1)]
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(x, taps):
    return np.array([np.convolve(row, filter_[::-1])[:20] for row, filter_ in zip(x, taps, strict=True)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    causal_conv1d(random.standard_normal((6, 20), np.float32), random.standard_normal((6, 4), np.float32))
