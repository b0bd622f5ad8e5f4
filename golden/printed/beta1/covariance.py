import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def covariance(samples: nt.tensor[[64, 5], np.float32]):
    tile = nl.ones((16, 1), dtype=np.float32)
    tile_1 = nl.zeros((1, 5), dtype=np.float32, buffer=nl.psum)
    products = nl.zeros((5, 5), dtype=np.float32, buffer=nl.psum)
    for block in nl.affine_range(4):
        tile_2 = nl.load(samples[nl.ds(16 * block, 16), :])
        tile_1[...] += nisa.nc_matmul(tile, tile_2, is_stationary_onezero=True)
        products[...] += nisa.nc_matmul(tile_2, tile_2)
    copy_result = nl.copy(tile_1)
    multiply_result = nisa.tensor_scalar(data=tile_1, op0=nl.multiply, operand0=-0.015625)
    products[...] += nisa.nc_matmul(copy_result, multiply_result)
    estimate = nl.divide(products, 63, dtype=np.float32)
    out = nl.ndarray((5, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=estimate)
    return out


if __name__ == "__main__":
    samples = np.zeros((64, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(covariance, platform_target="trn1"), samples)
