import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def soft_cap(logits: "float32[56, 6]"):
    core = nl.program_id(0)
    out = nl.ndarray((56, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    if core == 0:
        for block in range(4):
            tile = nl.ndarray((8, 6), dtype=nl.float32)
            nisa.dma_copy(dst=tile, src=logits[nl.ds(16 * block, 8), :])
            nisa.activation(dst=tile, op=nl.tanh, data=tile, scale=0.2)
            multiply_result = nl.ndarray((8, 6), dtype=nl.float32)
            nisa.tensor_scalar(dst=multiply_result, data=tile, op0=nl.multiply, operand0=5.0)
            nisa.dma_copy(dst=out[nl.ds(16 * block, 8), :], src=multiply_result)
    if core == 1:
        for block in range(3):
            tile = nl.ndarray((8, 6), dtype=nl.float32)
            nisa.dma_copy(dst=tile, src=logits[nl.ds(16 * block + 8, 8), :])
            nisa.activation(dst=tile, op=nl.tanh, data=tile, scale=0.2)
            multiply_result = nl.ndarray((8, 6), dtype=nl.float32)
            nisa.tensor_scalar(dst=multiply_result, data=tile, op0=nl.multiply, operand0=5.0)
            nisa.dma_copy(dst=out[nl.ds(16 * block + 8, 8), :], src=multiply_result)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    logits = np.zeros((56, 6), dtype=np.float32)
    nki.simulate(soft_cap[2])(logits)
