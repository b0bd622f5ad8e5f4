"""Quadratic near zero and linear beyond, without a select."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def huber_loss(predicted, wanted, delta):
    error = nl.abs(nl.load(predicted) - nl.load(wanted))
    near = nl.minimum(error, delta)
    loss = near * (error - 0.5 * near)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(predicted, wanted, delta):
    error = abs(predicted - wanted)
    return np.where(error <= delta, error**2 / 2, delta * (error - delta / 2))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    huber_loss(random.standard_normal((8, 16), np.float32), random.standard_normal((8, 16), np.float32), 0.7)
