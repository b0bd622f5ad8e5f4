import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def softmax(scores: "float32[400, 24]"):
    out = nl.ndarray((400, 24), dtype=nl.float32, buffer=nl.shared_hbm)
    for row in range(3):
        scores_tile = nl.ndarray((128, 24), dtype=nl.float32)
        nisa.dma_copy(dst=scores_tile, src=scores[nl.ds(128 * row, 128), :])
        weights_max = nl.ndarray((128, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=weights_max, op=nl.maximum, data=scores_tile, axis=(1,), keepdims=True)
        weights_shifted = nl.ndarray((128, 24), dtype=nl.float32)
        nisa.tensor_scalar(dst=weights_shifted, data=scores_tile, op0=nl.subtract, operand0=weights_max)
        weights_exp = nl.ndarray((128, 24), dtype=nl.float32)
        nisa.activation(dst=weights_exp, op=nl.exp, data=weights_shifted)
        weights_sum = nl.ndarray((128, 1), dtype=nl.float32)
        nisa.tensor_reduce(dst=weights_sum, op=nl.add, data=weights_exp, axis=(1,), keepdims=True)
        weights_scale = nl.ndarray((128, 1), dtype=nl.float32)
        nisa.reciprocal(dst=weights_scale, data=weights_sum)
        weights = nl.ndarray((128, 24), dtype=nl.float32)
        nisa.tensor_scalar(dst=weights, data=weights_exp, op0=nl.multiply, operand0=weights_scale)
        nisa.dma_copy(dst=out[nl.ds(128 * row, 128), :], src=weights)
    scores_tile = nl.ndarray((16, 24), dtype=nl.float32)
    nisa.dma_copy(dst=scores_tile, src=scores[384:400, :])
    weights_max = nl.ndarray((16, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=weights_max, op=nl.maximum, data=scores_tile, axis=(1,), keepdims=True)
    weights_shifted = nl.ndarray((16, 24), dtype=nl.float32)
    nisa.tensor_scalar(dst=weights_shifted, data=scores_tile, op0=nl.subtract, operand0=weights_max)
    weights_exp = nl.ndarray((16, 24), dtype=nl.float32)
    nisa.activation(dst=weights_exp, op=nl.exp, data=weights_shifted)
    weights_sum = nl.ndarray((16, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=weights_sum, op=nl.add, data=weights_exp, axis=(1,), keepdims=True)
    weights_scale = nl.ndarray((16, 1), dtype=nl.float32)
    nisa.reciprocal(dst=weights_scale, data=weights_sum)
    weights = nl.ndarray((16, 24), dtype=nl.float32)
    nisa.tensor_scalar(dst=weights, data=weights_exp, op0=nl.multiply, operand0=weights_scale)
    nisa.dma_copy(dst=out[384:400, :], src=weights)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    scores = np.zeros((400, 24), dtype=np.float32)
    nki.simulate(softmax[1])(scores)
