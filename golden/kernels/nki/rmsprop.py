"""RMSProp, with its settings in an object that the kernel is given."""

from dataclasses import dataclass

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@dataclass
class Settings(nl.NKIObject):
    rate: float
    decay: float


@nki.jit
def rmsprop(weights, average, gradient, settings):
    g, squares = nl.load(gradient), nl.ndarray(gradient.shape, nl.float32)
    nisa.activation(squares, nl.square, g, scale=(1 - settings.decay) ** 0.5)
    nisa.scalar_tensor_tensor(squares, nl.load(average), nl.multiply, settings.decay, nl.add, squares)
    updated = nl.subtract(nl.load(weights), nl.multiply(nl.multiply(g, nl.rsqrt(squares)), settings.rate))
    updated_out = nl.ndarray(updated.shape, updated.dtype, buffer=nl.shared_hbm)
    nl.store(updated_out, updated)
    squares_out = nl.ndarray(squares.shape, squares.dtype, buffer=nl.shared_hbm)
    nl.store(squares_out, squares)
    return updated_out, squares_out


def reference(weights, average, gradient, settings):
    average = settings.decay * average + (1 - settings.decay) * gradient**2
    return weights - settings.rate * gradient / np.sqrt(average), average


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rmsprop(
        random.standard_normal((6, 8), np.float32),
        random.random((6, 8), np.float32),
        random.standard_normal((6, 8), np.float32),
        Settings(rate=0.01, decay=0.9),
    )
