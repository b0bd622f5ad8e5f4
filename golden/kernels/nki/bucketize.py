"""The bucket of each value, as the number of edges that it has passed."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def bucketize(x, edges):
    tile, bucket = nl.load(x), nl.zeros(x.shape, nl.float32)
    for edge in edges:
        nisa.scalar_tensor_tensor(bucket, tile, nl.greater_equal, edge, nl.add, bucket)
    index = nl.copy(bucket, dtype=nl.uint8)
    out = nl.ndarray(index.shape, index.dtype, buffer=nl.shared_hbm)
    nl.store(out, index)
    return out


def reference(x, edges):
    return np.digitize(x, edges)


if __name__ == "__main__":
    bucketize(np.random.default_rng(0).standard_normal((6, 12), np.float32), (-1.5, -0.5, 0.0, 0.25, 2.0))
