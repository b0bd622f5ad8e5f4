import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def preference_loss(log_probabilities: "float32[6, 2, 2, 9]"):
    out = nl.ndarray((6, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    log_probabilities_tile = nl.ndarray((6, 2, 2, 9), dtype=nl.float32)
    nisa.dma_copy(dst=log_probabilities_tile, src=log_probabilities)
    totals = nl.ndarray((6, 2, 2), dtype=nl.float32)
    nisa.tensor_reduce(dst=totals, op=nl.add, data=log_probabilities_tile, axis=(3,))
    gains = nl.ndarray((6, 2), dtype=nl.float32)
    nisa.tensor_tensor(dst=gains, data1=totals[:, 0, :], data2=totals[:, 1, :], op=nl.subtract)
    subtract_result = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=gains[:, 0], data2=gains[:, 1], op=nl.subtract)
    loss = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.activation(dst=loss, op=nl.softplus, data=subtract_result, scale=-0.1)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    log_probabilities = np.zeros((6, 2, 2, 9), dtype=np.float32)
    nki.simulate(preference_loss[1])(log_probabilities)
