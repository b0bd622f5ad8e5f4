"""A diffusion transformer's norm: each sample in the grid brings its own scale and shift."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def adaptive_layernorm(x, modulation):
    sample = nl.program_id(0)
    tile = nl.load(x[sample])
    normed = (tile - nl.mean(tile, axis=1, keepdims=True)) * nl.rsqrt(nl.var(tile, axis=1) + 1e-6)
    both = nl.load(modulation[nl.ds(sample, 1), :]).broadcast_to((6, 16))
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out[sample], normed * (1.0 + both[:, :8]) + both[:, 8:])
    return out


def reference(x, modulation):
    normed = (x - x.mean(2, keepdims=True)) / np.sqrt(x.var(2, keepdims=True) + 1e-6)
    return normed * (1 + modulation[:, None, :8]) + modulation[:, None, 8:]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    adaptive_layernorm[2](random.standard_normal((2, 6, 8), np.float32), random.standard_normal((2, 16), np.float32))
