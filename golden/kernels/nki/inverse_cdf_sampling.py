"""Draws a token by counting how much of the running sum lies below a uniform number."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def inverse_cdf_sampling(weights, uniforms):
    running = nl.ndarray(weights.shape, nl.float32)
    nisa.tensor_scalar_cumulative(running, nl.load(weights), nl.multiply, nl.add, 1.0)
    is_below = nl.less(running, nl.multiply(nl.load(uniforms), running[:, -1:]), dtype=nl.float32)
    token = nl.sum(is_below, axis=1, dtype=nl.int32, keepdims=True)
    out = nl.ndarray(token.shape, token.dtype, buffer=nl.shared_hbm)
    nl.store(out, token)
    return out


def reference(weights, uniforms):
    return np.array([np.searchsorted(w.cumsum() / w.sum(), u) for w, u in zip(weights, uniforms, strict=True)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    inverse_cdf_sampling(random.random((12, 16), np.float32), random.random((12, 1), np.float32))
