"""Symmetric int8 quantisation with a scale for each row."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def dynamic_quantise(x):
    tile = nl.load(x)
    scale = nl.max(nl.abs(tile), axis=1, keepdims=True) / 127.0
    levels = nl.divide(tile, scale, dtype=nl.int8)
    levels_out = nl.ndarray(levels.shape, levels.dtype, buffer=nl.shared_hbm)
    nl.store(levels_out, levels)
    scale_out = nl.ndarray(scale.shape, scale.dtype, buffer=nl.shared_hbm)
    nl.store(scale_out, scale)
    return levels_out, scale_out


def reference(x):
    scale = abs(x).max(axis=1, keepdims=True) / 127
    return np.rint(x / scale), scale


if __name__ == "__main__":
    dynamic_quantise(np.random.default_rng(0).standard_normal((6, 16), np.float32))
