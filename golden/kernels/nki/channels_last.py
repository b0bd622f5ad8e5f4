"""Turns each image from channels first to channels last, on the Tensor engine."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channels_last(images):
    count, channels, height, width = images.shape
    out = nl.ndarray((count, height, width, channels), images.dtype, buffer=nl.shared_hbm)
    for n in range(count):
        turned = nl.ndarray((height * width, channels), images.dtype, buffer=nl.psum)
        nisa.nc_transpose(turned, nl.load(images[n].flatten_dims(1, 2)))
        nl.store(out[n].flatten_dims(0, 1), nl.copy(turned))
    return out


def reference(images):
    return images.transpose(0, 2, 3, 1)


if __name__ == "__main__":
    channels_last(np.random.default_rng(0).standard_normal((3, 5, 4, 6), np.float32))
