"""Query heads that share keys and values, found by dividing the program's id."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def grouped_query_attention(q, k, v):
    head = nl.program_id(0)
    group = head // (q.shape[0] // k.shape[0])
    weights = nl.softmax(nisa.nc_matmul(nl.load(q[head]), nl.load(k[group])), axis=1)
    out = nl.ndarray((q.shape[0], q.shape[2], v.shape[2]), q.dtype, buffer=nl.shared_hbm)
    nl.store(out[head], nl.matmul(weights, nl.load(v[group])))
    return out


def reference(q, k, v):
    powers = np.exp(q.transpose(0, 2, 1) @ k.repeat(3, 0))
    return powers / powers.sum(2, keepdims=True) @ v.repeat(3, 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    grouped_query_attention[6](
        random.standard_normal((6, 4, 5), np.float32),
        random.standard_normal((2, 4, 9), np.float32),
        random.standard_normal((2, 9, 4), np.float32),
    )
