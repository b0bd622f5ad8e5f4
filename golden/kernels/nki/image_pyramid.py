"""Three outputs, each the average over 2 by 2 cells of the one before."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def image_pyramid(image):
    level, outputs = nl.load(image), []
    for size in (4, 2, 1):
        level = nl.mean(level.reshape((3, size, 2, size, 2)).permute((0, 1, 3, 2, 4)), axis=(3, 4))
        outputs.append(nl.ndarray(level.shape, level.dtype, buffer=nl.shared_hbm))
        nl.store(outputs[-1], level)
    return outputs


def reference(image):
    return [image.reshape(3, size, 8 // size, size, 8 // size).mean((2, 4)) for size in (4, 2, 1)]


if __name__ == "__main__":
    image_pyramid(np.random.default_rng(0).standard_normal((3, 8, 8), np.float32))
