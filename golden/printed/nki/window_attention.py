import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def window_attention(image: "float32[4, 6, 9]"):
    out = nl.ndarray((4, 6, 9), dtype=nl.float32, buffer=nl.shared_hbm)
    for y in range(3):
        for x in range(3):
            image_tile = nl.ndarray((4, 2, 3), dtype=nl.float32)
            nisa.dma_copy(dst=image_tile, src=image[:, nl.ds(2 * y, 2), nl.ds(3 * x, 3)])
            product = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
            nisa.nc_matmul(dst=product, stationary=image_tile.reshape((4, 6)), moving=image_tile.reshape((4, 6)))
            product_copy = nl.ndarray((6, 6), dtype=nl.float32)
            nisa.tensor_copy(dst=product_copy, src=product)
            weights_max = nl.ndarray((6, 1), dtype=nl.float32)
            nisa.tensor_reduce(dst=weights_max, op=nl.maximum, data=product_copy, axis=(1,), keepdims=True)
            weights_shifted = nl.ndarray((6, 6), dtype=nl.float32)
            nisa.tensor_scalar(dst=weights_shifted, data=product_copy, op0=nl.subtract, operand0=weights_max)
            weights_exp = nl.ndarray((6, 6), dtype=nl.float32)
            nisa.activation(dst=weights_exp, op=nl.exp, data=weights_shifted)
            weights_sum = nl.ndarray((6, 1), dtype=nl.float32)
            nisa.tensor_reduce(dst=weights_sum, op=nl.add, data=weights_exp, axis=(1,), keepdims=True)
            weights_scale = nl.ndarray((6, 1), dtype=nl.float32)
            nisa.reciprocal(dst=weights_scale, data=weights_sum)
            weights = nl.ndarray((6, 6), dtype=nl.float32)
            nisa.tensor_scalar(dst=weights, data=weights_exp, op0=nl.multiply, operand0=weights_scale)
            weights_transposed = nl.ndarray((6, 6), dtype=nl.float32, buffer=nl.psum)
            nisa.nc_transpose(dst=weights_transposed, data=weights)
            weights_transposed_copy = nl.ndarray((6, 6), dtype=nl.float32)
            nisa.tensor_copy(dst=weights_transposed_copy, src=weights_transposed)
            transposed = nl.ndarray((6, 4), dtype=nl.float32, buffer=nl.psum)
            nisa.nc_transpose(dst=transposed, data=image_tile.reshape((4, 6)))
            stationary = nl.ndarray((6, 4), dtype=nl.float32)
            nisa.tensor_copy(dst=stationary, src=transposed)
            product_1 = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.psum)
            nisa.nc_matmul(dst=product_1, stationary=stationary, moving=weights_transposed_copy)
            mixed = nl.ndarray((4, 6), dtype=nl.float32)
            nisa.tensor_copy(dst=mixed, src=product_1)
            nisa.dma_copy(dst=out[:, nl.ds(2 * y, 2), nl.ds(3 * x, 3)], src=mixed.reshape((4, 2, 3)))
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    image = np.zeros((4, 6, 9), dtype=np.float32)
    nki.simulate(window_attention[1])(image)
