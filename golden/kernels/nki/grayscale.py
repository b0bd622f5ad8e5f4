"""Luminance from interleaved red, green and blue bytes."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def grayscale(pixels):
    tile, gray = nl.load(pixels), nl.zeros((pixels.shape[0], pixels.shape[1]), nl.float32)
    for colour, share in enumerate((0.299, 0.587, 0.114)):
        nisa.scalar_tensor_tensor(gray, tile[:, :, colour], nl.multiply, share / 255, nl.add, gray)
    out = nl.ndarray(gray.shape, gray.dtype, buffer=nl.shared_hbm)
    nl.store(out, gray)
    return out


def reference(pixels):
    return pixels @ [0.299, 0.587, 0.114] / 255


if __name__ == "__main__":
    grayscale(np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8))
