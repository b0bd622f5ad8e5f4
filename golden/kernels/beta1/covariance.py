"""Sums and products gathered in one pass, with the means taken out by a rank-one update."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def covariance(samples):
    count, width = samples.shape
    ones, sums, products = (
        nl.ones((16, 1), nl.float32),
        nl.zeros((1, width), nl.float32, buffer=nl.psum),
        nl.zeros((width, width), nl.float32, buffer=nl.psum),
    )
    for block in nl.affine_range(count // 16):
        tile = nl.load(samples[nl.ds(16 * block, 16), :])
        sums += nisa.nc_matmul(ones, tile, is_stationary_onezero=True)
        products += nisa.nc_matmul(tile, tile)
    products += nisa.nc_matmul(nl.copy(sums), sums * (-1 / count))
    estimate = products / (count - 1)
    out = nl.ndarray(estimate.shape, estimate.dtype, buffer=nl.shared_hbm)
    nl.store(out, estimate)
    return out


def reference(samples):
    return np.cov(samples.T)


if __name__ == "__main__":
    covariance(np.random.default_rng(0).standard_normal((64, 5), np.float32))
