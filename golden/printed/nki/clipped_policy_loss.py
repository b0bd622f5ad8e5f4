import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def clipped_policy_loss(new: "float32[6, 12]", old: "float32[6, 12]", advantages: "float32[6, 12]"):
    out = nl.ndarray((6, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    new_tile = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.dma_copy(dst=new_tile, src=new)
    old_tile = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.dma_copy(dst=old_tile, src=old)
    subtract_result = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=subtract_result, data1=new_tile, data2=old_tile, op=nl.subtract)
    ratio = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.activation(dst=ratio, op=nl.exp, data=subtract_result)
    advantage = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.dma_copy(dst=advantage, src=advantages)
    clipped = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_scalar(dst=clipped, data=ratio, op0=nl.maximum, operand0=0.8, op1=nl.minimum, operand1=1.2)
    multiply_result = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=ratio, data2=advantage, op=nl.multiply)
    multiply_result_1 = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result_1, data1=clipped, data2=advantage, op=nl.multiply)
    minimum_result = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=minimum_result, data1=multiply_result, data2=multiply_result_1, op=nl.minimum)
    loss = nl.ndarray((6, 12), dtype=nl.float32)
    nisa.tensor_scalar(dst=loss, data=minimum_result, op0=nl.multiply, operand0=-1)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    new = np.zeros((6, 12), dtype=np.float32)
    old = np.zeros((6, 12), dtype=np.float32)
    advantages = np.zeros((6, 12), dtype=np.float32)
    nki.simulate(clipped_policy_loss[1])(new, old, advantages)
