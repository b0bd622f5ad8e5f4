"""Causal attention in bfloat16, one head to a program."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

TOLERANCE = 2e-2


@nki.jit
def causal_attention(queries, keys, values):
    _, length, depth = queries.shape
    out = nl.ndarray(queries.shape, queries.dtype, buffer=nl.shared_hbm)
    head = nl.program_id(0)
    q_t, k_t = nl.load_transpose2d(queries[head]), nl.load_transpose2d(keys[head])
    v = nl.load(values[head])
    scores = nl.matmul(q_t, k_t, transpose_x=True)
    scaled = scores * depth**-0.5
    query, key = nl.mgrid[0:length, 0:length]
    visible = nisa.affine_select(key <= query, scaled, nl.fp32.min)
    weights = nl.softmax(visible, axis=1, dtype=nl.bfloat16)
    nl.store(out[head], nl.matmul(weights, v))
    return out


def reference(queries, keys, values):
    q, k, v = (array.astype(np.float64) for array in (queries, keys, values))
    powers = np.tril(np.exp(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[2])))
    return powers / powers.sum(axis=2, keepdims=True) @ v


if __name__ == "__main__":
    causal_attention[2](*np.random.default_rng(0).standard_normal((3, 2, 48, 16)).astype(nl.bfloat16))
