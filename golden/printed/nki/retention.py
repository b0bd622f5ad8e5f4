import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def retention(q: "float32[4, 10]", k: "float32[10, 4]", v: "float32[10, 5]"):
    out = nl.ndarray((10, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    queries = nl.ndarray((4, 10), dtype=nl.float32)
    nisa.dma_copy(dst=queries, src=q)
    state = nl.ndarray((4, 5), dtype=nl.float32)
    nisa.memset(dst=state, value=0)
    for t in range(10):
        k_tile = nl.ndarray((1, 4), dtype=nl.float32)
        nisa.dma_copy(dst=k_tile, src=k[nl.ds(t, 1), :])
        v_tile = nl.ndarray((1, 5), dtype=nl.float32)
        nisa.dma_copy(dst=v_tile, src=v[nl.ds(t, 1), :])
        outer = nl.ndarray((4, 5), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=outer, stationary=k_tile, moving=v_tile)
        nisa.scalar_tensor_tensor(dst=state, data=state, op0=nl.multiply, operand0=0.9, op1=nl.add, operand1=outer)
        product = nl.ndarray((1, 5), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=queries[:, t], moving=state)
        product_copy = nl.ndarray((1, 5), dtype=nl.float32)
        nisa.tensor_copy(dst=product_copy, src=product)
        nisa.dma_copy(dst=out[nl.ds(t, 1), :], src=product_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    q = np.zeros((4, 10), dtype=np.float32)
    k = np.zeros((10, 4), dtype=np.float32)
    v = np.zeros((10, 5), dtype=np.float32)
    nki.simulate(retention[1])(q, k, v)
