import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def ternary_weights(weights: "float32[6, 16]"):
    out = nl.ndarray((6, 16), dtype=nl.int8, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=weights)
    abs_result = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.activation(dst=abs_result, op=nl.abs, data=tile)
    sum = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=abs_result, axis=(1,), keepdims=True)
    multiply_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=sum, op0=nl.multiply, operand0=0.0625)
    reciprocal_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=multiply_result)
    scaled = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=scaled, data=tile, op0=nl.multiply, operand0=reciprocal_result)
    ternary = nl.ndarray((6, 16), dtype=nl.int8)
    nisa.tensor_scalar(dst=ternary, data=scaled, op0=nl.maximum, operand0=-1.0, op1=nl.minimum, operand1=1.0)
    nisa.dma_copy(dst=out, src=ternary)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((6, 16), dtype=np.float32)
    nki.simulate(ternary_weights[1])(weights)
