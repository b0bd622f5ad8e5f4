"""Views that split, reorder, repeat, overlap, reinterpret and gather, none of which copies."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def views(images, order):
    rows = nl.load(order)
    image = nl.load(images.vector_select(0, rows))
    windows = image.rearrange(("p", ("y", "dy"), ("x", "dx")), ("p", "y", "x", "dy", "dx"), {"dy": 2, "dx": 2})
    pooled = nl.max(windows, axis=(3, 4))
    moving = nl.sum(image.ap([[24, 3], [1, 22], [1, 3]]), axis=2)
    relative = nl.subtract(image, image[:, :1].broadcast(1, 4))
    high_halves = nl.copy(image.view(nl.uint16)[:, 0, 1::2])
    outputs = []
    for result in (pooled, moving, relative, high_halves):
        out = nl.ndarray(result.shape, result.dtype, buffer=nl.shared_hbm)
        nl.store(out, result)
        outputs.append(out)
    return outputs


def reference(images, order):
    image = images[order[:, 0]]
    flat = image.reshape(3, 24)
    return [
        image.reshape(3, 2, 2, 3, 2).max(axis=(2, 4)),
        flat[:, :-2] + flat[:, 1:-1] + flat[:, 2:],
        image - image[:, :1],
        image[:, 0].view(np.uint32) >> 16,
    ]


if __name__ == "__main__":
    views(np.random.default_rng(0).standard_normal((5, 4, 6), np.float32), np.array([[4], [0], [2]], np.int32))
