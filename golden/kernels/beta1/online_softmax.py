"""A running maximum and sum over chunks of a row, then a second pass that writes."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def online_softmax(x):
    rows, width = x.shape
    peak, total = nl.full((rows, 1), -1e30, nl.float32), nl.zeros((rows, 1), nl.float32)
    for chunk in nl.sequential_range(width // 16):
        tile = nl.load(x[:, nl.ds(16 * chunk, 16)])
        higher = nl.maximum(peak, nl.max(tile, axis=1, keepdims=True))
        total[...] = total * nl.exp(peak - higher) + nl.sum(nl.exp(tile - higher), axis=1, keepdims=True)
        peak[...] = higher
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for chunk in nl.affine_range(width // 16):
        columns = nl.ds(16 * chunk, 16)
        nl.store(out[:, columns], nl.exp(nl.load(x[:, columns]) - peak) / total)
    return out


def reference(x):
    return np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    online_softmax(3 * np.random.default_rng(0).standard_normal((8, 64), np.float32))
