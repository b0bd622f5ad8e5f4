"""The mean of each sequence's tokens up to a length that is data."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def padded_mean_pool(states, lengths):
    length = nl.load(lengths, dtype=nl.float32)
    is_real = nl.less(nisa.iota(nl.mgrid[0:6, 0:10][1], nl.float32), length, dtype=nl.float32)
    kept = nl.load(states) * is_real.reshape((6, 1, 10)).broadcast_to(states.shape)
    pooled = nl.sum(kept, axis=2) / length
    out = nl.ndarray(pooled.shape, pooled.dtype, buffer=nl.shared_hbm)
    nl.store(out, pooled)
    return out


def reference(states, lengths):
    return np.array([sequence[:, :length].mean(1) for sequence, length in zip(states, lengths[:, 0], strict=True)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    padded_mean_pool(random.standard_normal((6, 4, 10), np.float32), random.integers(1, 11, (6, 1), np.int32))
