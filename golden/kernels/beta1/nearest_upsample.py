"""Doubles an image by reading each pixel four times."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def nearest_upsample(image):
    channel, y, _, x, _ = nl.mgrid[0:3, 0:4, 0:2, 0:5, 0:2]
    repeated = nl.copy(nl.load(image)[channel, y, x])
    doubled = repeated.reshape((3, 8, 10))
    out = nl.ndarray(doubled.shape, doubled.dtype, buffer=nl.shared_hbm)
    nl.store(out, doubled)
    return out


def reference(image):
    return image.repeat(2, 1).repeat(2, 2)


if __name__ == "__main__":
    nearest_upsample(np.random.default_rng(0).standard_normal((3, 4, 5), np.float32))
