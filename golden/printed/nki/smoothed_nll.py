import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def smoothed_nll(log_probabilities: "float32[8, 10]", labels: "uint32[8, 1]"):
    out = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((8, 10), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=log_probabilities)
    labels_tile = nl.ndarray((8, 1), dtype=nl.uint32)
    nisa.dma_copy(dst=labels_tile, src=labels)
    picked = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.nc_n_gather(dst=picked, data=tile, indices=labels_tile)
    sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sum, op=nl.add, data=tile, axis=(1,), keepdims=True)
    multiply_result = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=sum, op0=nl.multiply, operand0=0.1)
    multiply_result_1 = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result_1, data=multiply_result, op0=nl.multiply, operand0=0.1)
    loss = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=loss, data=picked, op0=nl.multiply, operand0=-0.9, op1=nl.subtract, operand1=multiply_result_1)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    log_probabilities = np.zeros((8, 10), dtype=np.float32)
    labels = np.zeros((8, 1), dtype=np.uint32)
    nki.simulate(smoothed_nll[1])(log_probabilities, labels)
