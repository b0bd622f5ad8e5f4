"""Unsigned bytes that span each row's own range."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def affine_quantise(x):
    tile = nl.load(x)
    low = nl.min(tile, axis=1, keepdims=True)
    steps = nl.multiply(nl.reciprocal(nl.subtract(nl.max(tile, axis=1, keepdims=True), low)), 255.0)
    levels = nl.ndarray(x.shape, nl.uint8)
    nisa.tensor_scalar(levels, tile, nl.subtract, low, op1=nl.multiply, operand1=steps)
    levels_out = nl.ndarray(levels.shape, levels.dtype, buffer=nl.shared_hbm)
    nl.store(levels_out, levels)
    low_out = nl.ndarray(low.shape, low.dtype, buffer=nl.shared_hbm)
    nl.store(low_out, low)
    return levels_out, low_out


def reference(x):
    low = x.min(axis=1, keepdims=True)
    return np.rint(255 * (x - low) / (x.max(axis=1, keepdims=True) - low)), low


if __name__ == "__main__":
    affine_quantise(np.random.default_rng(0).standard_normal((5, 12), np.float32))
