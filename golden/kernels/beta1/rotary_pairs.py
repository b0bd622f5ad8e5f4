"""Rotary position embedding on neighbouring features, by strided views."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def rotary_pairs(x, angles):
    tile, theta = nl.load(x), nl.load(angles)
    cos, sin = nl.cos(theta), nl.sin(theta)
    rotated = nl.ndarray(x.shape, nl.float32)
    rotated[:, 0::2] = tile[:, 0::2] * cos - tile[:, 1::2] * sin
    rotated[:, 1::2] = tile[:, 0::2] * sin + tile[:, 1::2] * cos
    out = nl.ndarray(rotated.shape, rotated.dtype, buffer=nl.shared_hbm)
    nl.store(out, rotated)
    return out


def reference(x, angles):
    return (x.view(np.complex64) * np.exp(1j * angles.astype("f8"))).view("f8")


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rotary_pairs(random.standard_normal((8, 12), np.float32), random.random((8, 6), np.float32))
