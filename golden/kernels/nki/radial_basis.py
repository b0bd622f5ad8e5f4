"""A Gaussian kernel matrix, with both squared norms brought in by the product and the bias."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def radial_basis(points):
    x = nl.load(points)
    halves = nl.multiply(nl.square(x), -0.5)
    ones, exponent = nl.ones(x.shape, nl.float32), nl.ndarray((9, 9), nl.float32, buffer=nl.psum)
    nisa.nc_matmul(exponent, x, x, accumulate=False)
    nisa.nc_matmul(exponent, ones, halves, accumulate=True)
    similarity = nl.ndarray((9, 9), nl.float32)
    nisa.activation(similarity, nl.exp, exponent, bias=nl.copy(nl.matmul(halves, ones[:, :1], transpose_x=True)))
    out = nl.ndarray(similarity.shape, similarity.dtype, buffer=nl.shared_hbm)
    nl.store(out, similarity)
    return out


def reference(points):
    return np.exp(-((points[:, :, None] - points[:, None]) ** 2).sum(0) / 2)


if __name__ == "__main__":
    radial_basis(np.random.default_rng(0).standard_normal((3, 9), np.float32))
