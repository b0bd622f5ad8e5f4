"""The strength of edges in an image of bytes, from three loads a row apart."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def sobel(image):
    above, level, below = (nl.load(image[start : start + 10, :], dtype=nl.float32) for start in range(3))
    smooth, rise = above + 2.0 * level + below, below - above
    across = smooth[:, 2:] - smooth[:, :-2]
    down = rise[:, :-2] + 2.0 * rise[:, 1:-1] + rise[:, 2:]
    strength = nl.sqrt(across * across + down * down)
    out = nl.ndarray(strength.shape, strength.dtype, buffer=nl.shared_hbm)
    nl.store(out, strength)
    return out


def reference(image):
    windows, stencil = np.lib.stride_tricks.sliding_window_view(image, (3, 3)), np.outer([1, 2, 1], [-1, 0, 1])
    return np.hypot((windows * stencil).sum((2, 3)), (windows * stencil.T).sum((2, 3)))


if __name__ == "__main__":
    sobel(np.random.default_rng(0).integers(0, 256, (12, 14), np.uint8))
