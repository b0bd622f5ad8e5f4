"""Cuts an image into patches as it loads, and projects each one."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def patch_embedding(image, weight):
    total = nl.zeros((weight.shape[2], 3, 4), nl.float32, buffer=nl.psum)
    inner, y, x = nl.mgrid[0:4, 0:3, 0:4]
    for line in nl.affine_range(4):
        total += nisa.nc_matmul(nl.load(weight[line]), nl.load(image[4 * y + line, 4 * x + inner]))
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(image, weight):
    return np.einsum("yixj,ijo->oyx", image.reshape(3, 4, 4, 4), weight)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    patch_embedding(random.standard_normal((12, 16), np.float32), random.standard_normal((4, 4, 6), np.float32))
