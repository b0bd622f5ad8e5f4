import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def balance_loss(probabilities: "float32[32, 6]"):
    out = nl.ndarray((1, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    p = nl.ndarray((32, 6), dtype=nl.float32)
    nisa.dma_copy(dst=p, src=probabilities)
    p_max = nl.ndarray((32, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=p_max, op=nl.maximum, data=p, axis=(1,), keepdims=True)
    is_first = nl.ndarray((32, 6), dtype=nl.float32)
    nisa.tensor_scalar(dst=is_first, data=p, op0=nl.equal, operand0=p_max)
    share = nl.ndarray((1, 6), dtype=nl.float32)
    nisa.tensor_partition_reduce(dst=share, op=nl.add, data=is_first)
    weight = nl.ndarray((1, 6), dtype=nl.float32)
    nisa.tensor_partition_reduce(dst=weight, op=nl.add, data=p)
    multiply_result = nl.ndarray((1, 6), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=share, data2=weight, op=nl.multiply)
    multiply_result_sum = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=multiply_result_sum, op=nl.add, data=multiply_result, axis=(1,), keepdims=True)
    loss = nl.ndarray((1, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=loss, data=multiply_result_sum, op0=nl.multiply, operand0=0.005859375)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    probabilities = np.zeros((32, 6), dtype=np.float32)
    nki.simulate(balance_loss[1])(probabilities)
