"""Adds a bfloat16 residual, and gives both the sum and its normalised form."""

import ml_dtypes
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

TOLERANCE = 4e-3


@nki.jit
def residual_rmsnorm(x, residual):
    total = nl.add(nl.load(x), nl.load(residual), dtype=nl.float32)
    squares = nl.ndarray((x.shape[0], 1), nl.float32)
    nisa.activation_reduce(nl.square, total, reduce_op=nl.add, reduce_res=squares)
    scale = nisa.activation(nl.rsqrt, squares, scale=1 / x.shape[1])
    normed = nl.multiply(total, scale, dtype=x.dtype)
    total_out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(total_out, total)
    normed_out = nl.ndarray(normed.shape, normed.dtype, buffer=nl.shared_hbm)
    nl.store(normed_out, normed)
    return total_out, normed_out


def reference(x, residual):
    total = x.astype("f8") + residual.astype("f8")
    return total, total / np.sqrt((total**2).mean(axis=1, keepdims=True))


if __name__ == "__main__":
    x, residual = np.random.default_rng(0).standard_normal((2, 8, 32), np.float32).astype(ml_dtypes.bfloat16)
    residual_rmsnorm(x, residual)
