"""Maximum and average over 3 by 3 windows that overlap, as one strided access each."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def pooling(images):
    x = nl.load(images)
    channel, row, column, down, across = nl.mgrid[0:8, 0:4, 0:5, 0:3, 0:3]
    windows = x[channel, 2 * row + down, 2 * column + across]
    largest = nl.max(windows, axis=[3, 4])
    average = nl.mean(windows, axis=[3, 4])
    largest_out = nl.ndarray(largest.shape, largest.dtype, buffer=nl.shared_hbm)
    nl.store(largest_out, largest)
    average_out = nl.ndarray(average.shape, average.dtype, buffer=nl.shared_hbm)
    nl.store(average_out, average)
    return largest_out, average_out


def reference(images):
    windows = np.lib.stride_tricks.sliding_window_view(images, (3, 3), axis=(1, 2))[:, ::2, ::2]
    return windows.max(axis=(3, 4)), windows.mean(axis=(3, 4))


if __name__ == "__main__":
    pooling(np.random.default_rng(0).standard_normal((8, 9, 11), np.float32))
