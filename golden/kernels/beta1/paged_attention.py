"""One token attends to a cache whose pages a table lists."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def paged_attention(query, keys, values, pages):
    q, page = nl.load(query), nl.load(pages)
    _, slot, feature = nl.mgrid[0:1, 0:4, 0:6]
    k, v = nl.load(keys[page, slot, feature]), nl.load(values[page, slot, feature])
    powers = nl.exp(nl.sum(k * q.broadcast_to(k.shape), axis=2, keepdims=True))
    weighted = nisa.tensor_partition_reduce(nl.add, v * powers.broadcast_to(v.shape))
    weight = nl.sum(nisa.tensor_partition_reduce(nl.add, powers), axis=[1, 2])
    attended = nl.zeros((1, 6), nl.float32)
    for position in nl.sequential_range(4):
        attended += weighted[:, position] / weight
    out = nl.ndarray(attended.shape, attended.dtype, buffer=nl.shared_hbm)
    nl.store(out, attended)
    return out


def reference(query, keys, values, pages):
    powers = np.exp(query[0] @ keys[pages].reshape(-1, 6).T)
    return powers @ values[pages].reshape(-1, 6) / powers.sum()


if __name__ == "__main__":
    random = np.random.default_rng(0)
    paged_attention(
        random.standard_normal((1, 1, 6), np.float32),
        random.standard_normal((9, 4, 6), np.float32),
        random.standard_normal((9, 4, 6), np.float32),
        np.int32([7, 0, 4]).reshape(3, 1, 1),
    )
