"""Means by group, from a product with a one-hot matrix that also counts the members."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def segment_mean(x, segments):
    groups = nisa.iota(nl.mgrid[0:24, 0:4][1], nl.float32)
    members = nl.equal(groups, nl.load(segments, dtype=nl.float32), dtype=nl.float32)
    extended = nl.ones((24, x.shape[1] + 1), nl.float32)
    extended[:, 1:] = nl.load(x)
    sums = nl.copy(nisa.nc_matmul(members, extended))
    means = sums[:, 1:] / sums[:, 0:1]
    out = nl.ndarray(means.shape, means.dtype, buffer=nl.shared_hbm)
    nl.store(out, means)
    return out


def reference(x, segments):
    return np.array([x[segments[:, 0] == group].mean(0) for group in range(4)])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    segment_mean(random.standard_normal((24, 5), np.float32), random.integers(0, 4, (24, 1), np.int32))
