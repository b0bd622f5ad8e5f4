"""A convolution as nine products, each with a shifted view of the image."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def conv2d(image, filters):
    pixels = nl.load(image)
    total = nl.zeros((filters.shape[3], 5, 6), nl.float32, buffer=nl.psum)
    channel, y, x = nl.mgrid[0:4, 0:5, 0:6]
    for down in nl.affine_range(3):
        for across in nl.affine_range(3):
            total += nisa.nc_matmul(nl.load(filters[down, across]), pixels[channel, y + down, x + across])
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(image, filters):
    return np.einsum("cyxij,ijco->oyx", np.lib.stride_tricks.sliding_window_view(image, (3, 3), (1, 2)), filters)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    conv2d(random.standard_normal((4, 7, 8), np.float32), random.standard_normal((3, 3, 4, 5), np.float32))
