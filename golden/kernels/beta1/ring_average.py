"""Each program averages its shard with those on either side of it, around a ring."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def ring_average(x):
    own, size = nl.program_id(0), nl.num_programs(0)
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out[own], (nl.load(x[(own + size - 1) % size]) + nl.load(x[own]) + nl.load(x[(own + 1) % size])) / 3.0)
    return out


def reference(x):
    return (np.roll(x, 1, 0) + x + np.roll(x, -1, 0)) / 3


if __name__ == "__main__":
    ring_average[5](np.random.default_rng(0).standard_normal((5, 4, 6), np.float32))
