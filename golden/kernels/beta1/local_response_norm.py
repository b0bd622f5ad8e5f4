"""Divides each channel by the energy of a window of its neighbours, which is shorter at the ends."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def local_response_norm(x):
    pixels, channels = x.shape
    tile = nl.load(x)
    squares, energy = nl.square(tile), nl.zeros(x.shape, nl.float32)
    p, c = nl.mgrid[0:pixels, 0:channels]
    for step in nl.sequential_range(-2, 3):
        inside = (c + step >= 0) & (c + step < channels)
        energy[p, c] = nl.add(energy[p, c], squares[p, c + step], mask=inside)
    damped = tile * nl.power(2.0 + 0.1 * energy, -0.75)
    out = nl.ndarray(damped.shape, damped.dtype, buffer=nl.shared_hbm)
    nl.store(out, damped)
    return out


def reference(x):
    return x / (2 + 0.1 * x**2 @ (abs(np.subtract.outer(range(12), range(12))) <= 2)) ** 0.75


if __name__ == "__main__":
    local_response_norm(np.random.default_rng(0).standard_normal((6, 12), np.float32))
