"""A window whose first row and first column are both read at run time."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dynamic_crop(image, corner):
    rows = nl.load(image.ap([[12, 4], [1, 12]], scalar_offset=nl.load(corner[0:1]), indirect_dim=0))
    window = nl.ndarray((4, 5), nl.float32)
    nisa.tensor_copy(window, rows.ap([[12, 4], [1, 5]], scalar_offset=nl.load(corner[1:2]), indirect_dim=1))
    out = nl.ndarray(window.shape, window.dtype, buffer=nl.shared_hbm)
    nl.store(out, window)
    return out


def reference(image, corner):
    return image[corner[0, 0] :, corner[1, 0] :][:4, :5]


if __name__ == "__main__":
    dynamic_crop(np.random.default_rng(0).standard_normal((10, 12), np.float32), np.int32([[3], [6]]))
