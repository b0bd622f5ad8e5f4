"""Causal attention without a softmax: exact inside a chunk, and by a carried state across chunks."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def chunked_linear_attention(q, k, v):
    out = nl.ndarray(v.shape, v.dtype, buffer=nl.shared_hbm)
    state = nl.zeros((k.shape[1], v.shape[1]), nl.float32)
    key, query = nl.mgrid[0:8, 0:8]
    for chunk in nl.sequential_range(q.shape[0] // 8):
        rows = nl.ds(8 * chunk, 8)
        queries, values = nl.load_transpose2d(q[rows, :]), nl.load(v[rows, :])
        scores = nl.copy(nisa.nc_matmul(nl.load_transpose2d(k[rows, :]), queries))
        mixed = nl.zeros(values.shape, nl.float32, buffer=nl.psum)
        mixed += nisa.nc_matmul(nisa.affine_select(key <= query, scores, 0.0), values)
        mixed += nisa.nc_matmul(queries, state)
        nl.store(out[rows, :], mixed)
        state += nisa.nc_matmul(nl.load(k[rows, :]), values)
    return out


def reference(q, k, v):
    return np.tril(q @ k.T) @ v


if __name__ == "__main__":
    random = np.random.default_rng(0)
    chunked_linear_attention(
        random.standard_normal((24, 4), np.float32),
        random.standard_normal((24, 4), np.float32),
        random.standard_normal((24, 5), np.float32),
    )
