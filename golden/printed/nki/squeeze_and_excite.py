import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def squeeze_and_excite(x: "float32[12, 16]", narrow: "float32[12, 3]", widen: "float32[3, 12]"):
    out = nl.ndarray((12, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((12, 16), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    narrow_tile = nl.ndarray((12, 3), dtype=nl.float32)
    nisa.dma_copy(dst=narrow_tile, src=narrow)
    sum = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=tile, axis=(1,), keepdims=True)
    multiply_result = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=sum, op0=nl.multiply, operand0=0.0625)
    product = nl.ndarray((3, 1), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=narrow_tile, moving=multiply_result)
    hidden = nl.ndarray((3, 1), dtype=nl.float32)
    nisa.activation(dst=hidden, op=nl.relu, data=product)
    widen_tile = nl.ndarray((3, 12), dtype=nl.float32)
    nisa.dma_copy(dst=widen_tile, src=widen)
    product_1 = nl.ndarray((12, 1), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_1, stationary=widen_tile, moving=hidden)
    sigmoid_result = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.activation(dst=sigmoid_result, op=nl.sigmoid, data=product_1)
    weighted = nl.ndarray((12, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=weighted, data=tile, op0=nl.multiply, operand0=sigmoid_result)
    nisa.dma_copy(dst=out, src=weighted)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((12, 16), dtype=np.float32)
    narrow = np.zeros((12, 3), dtype=np.float32)
    widen = np.zeros((3, 12), dtype=np.float32)
    nki.simulate(squeeze_and_excite[1])(x, narrow, widen)
