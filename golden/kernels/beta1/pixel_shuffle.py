"""Moves four planes into the four corners of each 2 by 2 cell, with no arithmetic."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def pixel_shuffle(planes):
    out = nl.ndarray((3, 8, 10), planes.dtype, buffer=nl.shared_hbm)
    channel, y, x = nl.mgrid[0:3, 0:4, 0:5]
    for corner in nl.affine_range(4):
        nl.store(out[channel, 2 * y + corner // 2, 2 * x + corner % 2], nl.load(planes[4 * channel + corner, y, x]))
    return out


def reference(planes):
    return planes.reshape(3, 2, 2, 4, 5).transpose(0, 3, 1, 4, 2).reshape(3, 8, 10)


if __name__ == "__main__":
    pixel_shuffle(np.random.default_rng(0).standard_normal((12, 4, 5), np.float32))
