"""Adds position codes that are made on chip from indices alone."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def sinusoidal_positions(x):
    position, feature = nl.mgrid[0:4, 0:6]
    rates = nisa.activation(nl.exp, nisa.iota(feature, nl.float32), scale=-0.7)
    angles = nisa.iota(position, nl.float32) * rates
    coded = nl.load(x)
    coded[:, :6] += nl.sin(angles)
    coded[:, 6:] += nl.cos(angles)
    out = nl.ndarray(coded.shape, coded.dtype, buffer=nl.shared_hbm)
    nl.store(out, coded)
    return out


def reference(x):
    angles = np.outer(range(4), np.exp(-0.7 * np.arange(6)))
    return x + np.hstack([np.sin(angles), np.cos(angles)])


if __name__ == "__main__":
    sinusoidal_positions(np.random.default_rng(0).standard_normal((4, 12), np.float32))
