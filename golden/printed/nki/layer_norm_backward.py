import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def layer_norm_backward(normed: "float32[8, 12]", upstream: "float32[8, 12]", scale: "float32[8, 1]"):
    out = nl.ndarray((8, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    y = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=y, src=normed)
    dy = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=dy, src=upstream)
    multiply_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=dy, data2=y, op=nl.multiply)
    along_sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=along_sum, op=nl.add, data=multiply_result, axis=(1,), keepdims=True)
    along = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=along, data=along_sum, op0=nl.multiply, operand0=0.08333333333333333)
    dx = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=dx, data=y, op0=nl.multiply, operand0=along, op1=nl.subtract, operand1=dy, reverse1=True)
    sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=dy, axis=(1,), keepdims=True)
    multiply_result_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=sum, op0=nl.multiply, operand0=0.08333333333333333)
    scale_tile = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.dma_copy(dst=scale_tile, src=scale)
    nisa.tensor_scalar(dst=dx, data=dx, op0=nl.subtract, operand0=multiply_result_1, op1=nl.multiply, operand1=scale_tile)
    nisa.dma_copy(dst=out, src=dx)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    normed = np.zeros((8, 12), dtype=np.float32)
    upstream = np.zeros((8, 12), dtype=np.float32)
    scale = np.zeros((8, 1), dtype=np.float32)
    nki.simulate(layer_norm_backward[1])(normed, upstream, scale)
