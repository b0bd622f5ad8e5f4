import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def qk_norm(x: "float32[6, 24]"):
    out = nl.ndarray((6, 24), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((6, 24), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    square_result = nl.ndarray((6, 3, 8), dtype=nl.float32)
    nisa.activation(dst=square_result, op=nl.square, data=x_tile.reshape((6, 3, 8)))
    square_result_sum = nl.ndarray((6, 3, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=square_result_sum, op=nl.add, data=square_result, axis=(2,), keepdims=True)
    scale = nl.ndarray((6, 3, 1), dtype=nl.float32)
    nisa.activation(dst=scale, op=nl.rsqrt, data=square_result_sum)
    multiply_result = nl.ndarray((6, 3, 8), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=x_tile.reshape((6, 3, 8)), data2=scale.ap([[3, 6], [1, 3], [0, 8]]), op=nl.multiply)
    nisa.dma_copy(dst=out, src=multiply_result.reshape((6, 24)))
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 24), dtype=np.float32)
    nki.simulate(qk_norm[1])(x)
