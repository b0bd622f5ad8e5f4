"""A leak below zero that differs by channel, in one instruction."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def parametric_relu(x, slopes):
    tile = nl.load(x)
    leaky = nl.ndarray(x.shape, nl.float32)
    nisa.scalar_tensor_tensor(leaky, tile, nl.multiply, nl.load(slopes), nl.maximum, tile)
    out = nl.ndarray(leaky.shape, leaky.dtype, buffer=nl.shared_hbm)
    nl.store(out, leaky)
    return out


def reference(x, slopes):
    return np.where(x > 0, x, slopes * x)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    parametric_relu(random.standard_normal((8, 3, 5), np.float32).reshape(8, 15), random.random((8, 1), np.float32))
