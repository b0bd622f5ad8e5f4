import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dice_score(predicted: "float32[3, 4, 20]", wanted: "float32[3, 4, 20]"):
    out = nl.ndarray((4, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    sums = nl.ndarray((4, 3), dtype=nl.float32)
    nisa.memset(dst=sums, value=0)
    for n in range(3):
        p = []
        for slot in range(2):
            p.append(nl.ndarray((4, 20), dtype=nl.float32))
        nisa.dma_copy(dst=p[0], src=predicted[n, :, :])
        nisa.dma_copy(dst=p[1], src=wanted[n, :, :])
        multiply_result = nl.ndarray((4, 20), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result, data1=p[0], data2=p[1], op=nl.multiply)
        multiply_result_sum = []
        for slot in range(3):
            multiply_result_sum.append(nl.ndarray((4, 1), dtype=nl.float32))
        nisa.tensor_reduce(dst=multiply_result_sum[0], op=nl.add, data=multiply_result, axis=(1,), keepdims=True)
        for column in range(2):
            nisa.tensor_tensor(dst=sums[:, column], data1=sums[:, column], data2=multiply_result_sum[column], op=nl.add)
            nisa.tensor_reduce(dst=multiply_result_sum[column + 1], op=nl.add, data=p[column], axis=(1,), keepdims=True)
        nisa.tensor_tensor(dst=sums[:, 2], data1=sums[:, 2], data2=multiply_result_sum[2], op=nl.add)
    multiply_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=multiply_result, data=sums[:, 0], op0=nl.multiply, operand0=2.0)
    sums_sum = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=sums_sum, op=nl.add, data=sums[:, 1:3], axis=(1,), keepdims=True)
    reciprocal_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=sums_sum)
    score = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=score, data1=multiply_result, data2=reciprocal_result, op=nl.multiply)
    nisa.dma_copy(dst=out, src=score)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    predicted = np.zeros((3, 4, 20), dtype=np.float32)
    wanted = np.zeros((3, 4, 20), dtype=np.float32)
    nki.simulate(dice_score[1])(predicted, wanted)
