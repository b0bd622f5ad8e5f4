import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def inverse_cdf_sampling(weights: "float32[12, 16]", uniforms: "float32[12, 1]"):
    out = nl.ndarray((12, 1), dtype=nl.int32, buffer=nl.shared_hbm)
    weights_tile = nl.ndarray((12, 16), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile, src=weights)
    running = nl.ndarray((12, 16), dtype=nl.float32)
    nisa.tensor_scalar_cumulative(dst=running, src=weights_tile, op0=nl.multiply, op1=nl.add, imm0=1.0)
    uniforms_tile = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.dma_copy(dst=uniforms_tile, src=uniforms)
    multiply_result = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=uniforms_tile, data2=running[:, 15], op=nl.multiply)
    is_below = nl.ndarray((12, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=is_below, data=running, op0=nl.less, operand0=multiply_result)
    token = nl.ndarray((12, 1), dtype=nl.int32)
    nisa.tensor_reduce(dst=token, op=nl.add, data=is_below, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=token)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((12, 16), dtype=np.float32)
    uniforms = np.zeros((12, 1), dtype=np.float32)
    nki.simulate(inverse_cdf_sampling[1])(weights, uniforms)
