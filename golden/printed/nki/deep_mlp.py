import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def deep_mlp(x: "float32[8, 5]", weights: "float32[6, 8, 8]", biases: "float32[8, 6]"):
    out = nl.ndarray((8, 5), dtype=nl.float32, buffer=nl.shared_hbm)
    hidden = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.dma_copy(dst=hidden, src=x)
    all_biases = nl.ndarray((8, 6), dtype=nl.float32)
    nisa.dma_copy(dst=all_biases, src=biases)
    weights_tile = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile, src=weights[0, :, :])
    product = []
    for slot in range(6):
        product.append(nl.ndarray((8, 5), dtype=nl.float32, buffer=nl.psum))
    nisa.nc_matmul(dst=product[0], stationary=weights_tile, moving=hidden)
    for layer in range(5):
        hidden_1 = nl.ndarray((8, 5), dtype=nl.float32)
        nisa.activation(dst=hidden_1, op=nl.tanh, data=product[layer], bias=all_biases[:, layer])
        weights_tile_1 = nl.ndarray((8, 8), dtype=nl.float32)
        nisa.dma_copy(dst=weights_tile_1, src=weights[layer + 1, :, :])
        nisa.nc_matmul(dst=product[layer + 1], stationary=weights_tile_1, moving=hidden_1)
    hidden_2 = nl.ndarray((8, 5), dtype=nl.float32)
    nisa.activation(dst=hidden_2, op=nl.tanh, data=product[5], bias=all_biases[:, 5])
    nisa.dma_copy(dst=out, src=hidden_2)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((8, 5), dtype=np.float32)
    weights = np.zeros((6, 8, 8), dtype=np.float32)
    biases = np.zeros((8, 6), dtype=np.float32)
    nki.simulate(deep_mlp[1])(x, weights, biases)
