"""An exponential linear unit, chosen element by element."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def elu(x):
    tile = nl.load(x)
    activated = nl.where(nl.greater(tile, 0.0), tile, 1.5 * (nl.exp(tile) - 1.0))
    out = nl.ndarray(activated.shape, activated.dtype, buffer=nl.shared_hbm)
    nl.store(out, activated)
    return out


def reference(x):
    return np.where(x > 0, x, 1.5 * np.expm1(x))


if __name__ == "__main__":
    elu(np.random.default_rng(0).standard_normal((8, 20), np.float32))
