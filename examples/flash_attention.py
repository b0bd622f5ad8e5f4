"""Attention over blocks of keys, with a running softmax."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def flash_attention(q_t, k_t, v):
    shape = (q_t.shape[1], v.shape[1])
    out = nl.ndarray(shape, v.dtype, buffer=nl.shared_hbm)
    queries = nl.load(q_t)
    peak = nl.full((shape[0], 1), -1e30, np.float32)
    total = nl.zeros((shape[0], 1), np.float32)
    mix = nl.zeros(shape, np.float32)
    for j in nl.sequential_range(v.shape[0] // 128):
        keys = nl.load(k_t[:, nl.ds(128 * j, 128)])
        values = nl.load(v[nl.ds(128 * j, 128), :])
        scores = nisa.nc_matmul(queries, keys)
        new_peak = nl.maximum(peak, nl.max(scores, axis=1))
        decay = nl.exp(peak - new_peak)
        weights = nl.exp(scores - new_peak)
        total[...] = total * decay + nl.sum(weights, axis=1)
        mix[...] = mix * decay + nl.matmul(weights, values)
        peak[...] = nl.copy(new_peak)
    nl.store(out, mix * nisa.reciprocal(total))
    return out


if __name__ == "__main__":
    random = np.random.default_rng(0)
    q_t, k_t, v = (random.random(shape, np.float32) for shape in [(64, 128), (64, 512), (512, 64)])
    powers = np.exp(q_t.T.astype(np.float64) @ k_t)
    np.testing.assert_allclose(flash_attention(q_t, k_t, v), powers / powers.sum(axis=1, keepdims=True) @ v, rtol=1e-4)
    print("flash_attention matches numpy")
