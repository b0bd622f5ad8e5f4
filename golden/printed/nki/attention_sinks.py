import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def attention_sinks(scores: "float32[8, 15]", sinks: "float32[8, 1]"):
    out = nl.ndarray((8, 15), dtype=nl.float32, buffer=nl.shared_hbm)
    extended = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.dma_copy(dst=extended[:, 0:15], src=scores)
    nisa.dma_copy(dst=extended[:, 15], src=sinks)
    max = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=max, op=nl.maximum, data=extended, axis=(1,), keepdims=True)
    shifted = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=shifted, data=extended, op0=nl.subtract, operand0=max)
    exp = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.activation(dst=exp, op=nl.exp, data=shifted)
    sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=exp, axis=(1,), keepdims=True)
    scale = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.reciprocal(dst=scale, data=sum)
    multiply_result = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=exp, op0=nl.multiply, operand0=scale)
    nisa.dma_copy(dst=out, src=multiply_result[:, 0:15])
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    scores = np.zeros((8, 15), dtype=np.float32)
    sinks = np.zeros((8, 1), dtype=np.float32)
    nki.simulate(attention_sinks[1])(scores, sinks)
