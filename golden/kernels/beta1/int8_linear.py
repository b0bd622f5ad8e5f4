"""Weights that are widened as they load, with a scale and a bias for each output channel."""

import ml_dtypes
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def int8_linear(x, weights, scales, bias):
    product = nisa.nc_matmul(nl.load(weights, dtype=nl.bfloat16), nl.load(x))
    result = nisa.activation(nl.relu, product, scale=nl.load(scales), bias=nl.load(bias), dtype=nl.float32)
    out = nl.ndarray(result.shape, result.dtype, buffer=nl.shared_hbm)
    nl.store(out, result)
    return out


def reference(x, weights, scales, bias):
    return np.maximum((weights.T * scales) @ x.astype("f8") + bias, 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    int8_linear(
        random.standard_normal((16, 6), np.float32).astype(ml_dtypes.bfloat16),
        random.integers(-127, 128, (16, 8), np.int8),
        random.random((8, 1), np.float32) / 99,
        random.standard_normal((8, 1), np.float32),
    )
