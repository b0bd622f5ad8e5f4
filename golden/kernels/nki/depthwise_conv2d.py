"""A 3 by 3 filter for each channel, over a tile with a border of zeros."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def depthwise_conv2d(image, filters):
    padded, taps, total = nl.zeros((4, 7, 8), nl.float32), nl.load(filters), nl.zeros((4, 5, 6), nl.float32)
    nisa.dma_copy(padded[:, 1:6, 1:7], image)
    for y in range(3):
        for x in range(3):
            shifted = padded[:, y : y + 5, x : x + 6]
            nisa.scalar_tensor_tensor(total, shifted, nl.multiply, taps[:, y, x : x + 1], nl.add, total)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(image, filters):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, ((0, 0), (1, 1), (1, 1))), (3, 3), (1, 2))
    return np.einsum("cyxij,cij->cyx", windows, filters)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    depthwise_conv2d(random.standard_normal((4, 5, 6), np.float32), random.standard_normal((4, 3, 3), np.float32))
