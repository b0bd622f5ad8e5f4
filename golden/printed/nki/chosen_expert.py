import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def chosen_expert(x: "float32[5, 8, 4]", weights: "float32[6, 8, 5]", choices: "int32[5, 1]"):
    out = nl.ndarray((5, 4, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    for block in range(5):
        expert = nl.ndarray((1, 1), dtype=nl.int32)
        nisa.dma_copy(dst=expert, src=choices[nl.ds(block, 1), :])
        chosen = nl.ndarray((8, 5), dtype=nl.float32)
        nisa.dma_copy(dst=chosen, src=weights.ap([[5, 8], [1, 5]], scalar_offset=expert, indirect_dim=0))
        x_tile = nl.ndarray((8, 4), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile, src=x[block, :, :])
        product = nl.ndarray((4, 5), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=x_tile, moving=chosen)
        product_copy = nl.ndarray((4, 5), dtype=nl.float32)
        nisa.tensor_copy(dst=product_copy, src=product)
        nisa.dma_copy(dst=out[block, :, :], src=product_copy)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((5, 8, 4), dtype=np.float32)
    weights = np.zeros((6, 8, 5), dtype=np.float32)
    choices = np.zeros((5, 1), dtype=np.int32)
    nki.simulate(chosen_expert[1])(x, weights, choices)
