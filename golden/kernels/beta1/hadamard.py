"""The fast Walsh-Hadamard transform, as butterflies over reshaped views."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def hadamard(x):
    rows, width = x.shape
    tile = nl.load(x)
    for half in (1, 2, 4, 8):
        pairs = tile.reshape((rows, width // (2 * half), 2, half))
        mixed = nl.ndarray(pairs.shape, nl.float32)
        mixed[:, :, 0] = pairs[:, :, 0] + pairs[:, :, 1]
        mixed[:, :, 1] = pairs[:, :, 0] - pairs[:, :, 1]
        tile = mixed.reshape(x.shape)
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nl.store(out, tile)
    return out


def reference(x):
    return x @ np.array([[(-1) ** (i & j).bit_count() for i in range(16)] for j in range(16)])


if __name__ == "__main__":
    hadamard(np.random.default_rng(0).standard_normal((5, 16), np.float32))
