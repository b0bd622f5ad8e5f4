"""Recomputes the weights, and gives the gradients of queries, keys and values."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def attention_backward(q, k, v, upstream):
    p = nl.softmax(nl.copy(nl.matmul(nl.load(q), nl.load_transpose2d(k))))
    dy = nl.load(upstream)
    dp = nl.copy(nl.matmul(dy, nl.load_transpose2d(v)))
    ds = nl.multiply(p, nl.subtract(dp, nl.sum(nl.multiply(p, dp), axis=1, keepdims=True)))
    dq = nl.copy(nl.matmul(ds, nl.load(k)))
    dk, dv = nl.copy(nl.matmul(ds, nl.load(q), transpose_x=True)), nl.copy(nl.matmul(p, dy, transpose_x=True))
    dq_out = nl.ndarray(dq.shape, dq.dtype, buffer=nl.shared_hbm)
    nl.store(dq_out, dq)
    dk_out = nl.ndarray(dk.shape, dk.dtype, buffer=nl.shared_hbm)
    nl.store(dk_out, dk)
    dv_out = nl.ndarray(dv.shape, dv.dtype, buffer=nl.shared_hbm)
    nl.store(dv_out, dv)
    return dq_out, dk_out, dv_out


def reference(q, k, v, upstream):
    p = np.exp(q @ k.T) / np.exp(q @ k.T).sum(axis=1, keepdims=True)
    ds = p * (upstream @ v.T - (upstream * (p @ v)).sum(axis=1, keepdims=True))
    return ds @ k, ds.T @ q, p.T @ upstream


if __name__ == "__main__":
    random = np.random.default_rng(0)
    attention_backward(
        random.standard_normal((6, 4), np.float32),
        random.standard_normal((9, 4), np.float32),
        random.standard_normal((9, 5), np.float32),
        random.standard_normal((6, 5), np.float32),
    )
