"""Softmax over the rows of a matrix, 128 rows at a time."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def softmax(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for i in nl.affine_range(x.shape[0] // 128):
        rows = nl.load(x[nl.ds(i * 128, 128), :])
        peak = nl.max(rows, axis=1, keepdims=True)
        weights = nl.exp(rows - peak)
        total = nl.sum(weights, axis=1, keepdims=True)
        out_rows = weights * nl.reciprocal(total)
        nl.store(out[nl.ds(i * 128, 128), :], out_rows)
    return out


if __name__ == "__main__":
    x = np.random.default_rng(0).standard_normal((256, 64), np.float32)
    expected = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    assert np.allclose(softmax(x), expected, rtol=1e-5, atol=0)
    print("softmax matches numpy")
