"""A scan along the rows, and a product with a triangle of ones down the columns."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def integral_image(image):
    tile = nl.load(image)
    along = nisa.tensor_tensor_scan(nl.ones(tile.shape, nl.float32), tile, 0.0, nl.multiply, nl.add)
    triangle = nl.load(nl.shared_constant(np.tri(6, dtype=np.float32).T))
    area = nisa.nc_matmul(triangle, along)
    out = nl.ndarray(area.shape, area.dtype, buffer=nl.shared_hbm)
    nl.store(out, area)
    return out


def reference(image):
    return image.cumsum(0).cumsum(1)


if __name__ == "__main__":
    integral_image(np.random.default_rng(0).random((6, 11), np.float32))
