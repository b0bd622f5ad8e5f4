import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def confusion_matrix(predicted: "int32[80, 1]", actual: "int32[80, 1]"):
    out = nl.ndarray((5, 5), dtype=nl.int32, buffer=nl.shared_hbm)
    classes = nl.ndarray((16, 5), dtype=nl.float32)
    nisa.iota(dst=classes, pattern=[[1, 5]], channel_multiplier=0)
    counts = nl.ndarray((5, 5), dtype=nl.float32, buffer=nl.psum)
    for block in range(5):
        actual_tile = nl.ndarray((16, 1), dtype=nl.float32)
        nisa.dma_copy(dst=actual_tile, src=actual[nl.ds(16 * block, 16), :])
        equal_result = nl.ndarray((16, 5), dtype=nl.bfloat16)
        nisa.tensor_scalar(dst=equal_result, data=classes, op0=nl.equal, operand0=actual_tile)
        predicted_tile = nl.ndarray((16, 1), dtype=nl.float32)
        nisa.dma_copy(dst=predicted_tile, src=predicted[nl.ds(16 * block, 16), :])
        equal_result_1 = nl.ndarray((16, 5), dtype=nl.bfloat16)
        nisa.tensor_scalar(dst=equal_result_1, data=classes, op0=nl.equal, operand0=predicted_tile)
        nisa.nc_matmul(dst=counts, stationary=equal_result, moving=equal_result_1, accumulate=block >= 1)
    table = nl.ndarray((5, 5), dtype=nl.int32)
    nisa.tensor_copy(dst=table, src=counts)
    nisa.dma_copy(dst=out, src=table)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    predicted = np.zeros((80, 1), dtype=np.int32)
    actual = np.zeros((80, 1), dtype=np.int32)
    nki.simulate(confusion_matrix[1])(predicted, actual)
