"""BitNet's rounding to -1, 0 or 1, against the mean size in each row."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def ternary_weights(weights):
    tile = nl.load(weights)
    scaled = nl.multiply(tile, nl.reciprocal(nl.mean(nl.abs(tile), axis=1, keepdims=True)))
    ternary = nl.ndarray(weights.shape, nl.int8)
    nisa.tensor_scalar(ternary, scaled, nl.maximum, -1.0, op1=nl.minimum, operand1=1.0)
    out = nl.ndarray(ternary.shape, ternary.dtype, buffer=nl.shared_hbm)
    nl.store(out, ternary)
    return out


def reference(weights):
    return np.sign(weights) * (abs(weights) > abs(weights).mean(axis=1, keepdims=True) / 2)


if __name__ == "__main__":
    ternary_weights(np.random.default_rng(0).standard_normal((6, 16), np.float32))
