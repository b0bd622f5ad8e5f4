import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def causal_flash_attention(q: "float32[4, 40]", k: "float32[4, 40]", v: "float32[40, 6]"):
    out = nl.ndarray((40, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    ones = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.memset(dst=ones, value=1)
    for i in range(5):
        q_tile = nl.ndarray((4, 8), dtype=nl.float32)
        nisa.dma_copy(dst=q_tile, src=q[:, nl.ds(8 * i, 8)])
        tile = nl.ndarray((8, 6), dtype=nl.float32, buffer=nl.psum)
        weight = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.psum)
        for j in range(i + 1):
            k_tile = nl.ndarray((4, 8), dtype=nl.float32)
            nisa.dma_copy(dst=k_tile, src=k[:, nl.ds(8 * j, 8)])
            product = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.psum)
            nisa.nc_matmul(dst=product, stationary=k_tile, moving=q_tile)
            powers = nl.ndarray((8, 8), dtype=nl.float32)
            nisa.activation(dst=powers, op=nl.exp, data=product)
            nisa.affine_select(dst=powers, on_true_tile=powers, on_false_value=0.0, pattern=[[1, 8]], channel_multiplier=-1, offset=8 * i - 8 * j, cmp_op=nl.greater_equal)
            v_tile = nl.ndarray((8, 6), dtype=nl.float32)
            nisa.dma_copy(dst=v_tile, src=v[nl.ds(8 * j, 8), :])
            nisa.nc_matmul(dst=tile, stationary=powers, moving=v_tile, accumulate=j >= 1)
            nisa.nc_matmul(dst=weight, stationary=powers, moving=ones, accumulate=j >= 1)
        reciprocal_result = nl.ndarray((8, 1), dtype=nl.float32)
        nisa.reciprocal(dst=reciprocal_result, data=weight)
        multiply_result = nl.ndarray((8, 6), dtype=nl.float32)
        nisa.tensor_scalar(dst=multiply_result, data=tile, op0=nl.multiply, operand0=reciprocal_result)
        nisa.dma_copy(dst=out[nl.ds(8 * i, 8), :], src=multiply_result)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    q = np.zeros((4, 40), dtype=np.float32)
    k = np.zeros((4, 40), dtype=np.float32)
    v = np.zeros((40, 6), dtype=np.float32)
    nki.simulate(causal_flash_attention[1])(q, k, v)
