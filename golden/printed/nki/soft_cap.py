import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def soft_cap(logits: "float32[56, 6]"):
    core = nl.program_id(0)
    out = nl.ndarray((56, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = []
    for slot in range(4):
        tile.append(nl.ndarray((8, 6), dtype=nl.float32))
    multiply_result = []
    for slot in range(4):
        multiply_result.append(nl.ndarray((8, 6), dtype=nl.float32))
    if core == 0:
        for block in range(4):
            nisa.dma_copy(dst=tile[block], src=logits[nl.ds(16 * block, 8), :])
            nisa.activation(dst=tile[block], op=nl.tanh, data=tile[block], scale=0.2)
            nisa.tensor_scalar(dst=multiply_result[block], data=tile[block], op0=nl.multiply, operand0=5.0)
            nisa.dma_copy(dst=out[nl.ds(16 * block, 8), :], src=multiply_result[block])
    if core == 1:
        for block in range(3):
            nisa.dma_copy(dst=tile[block], src=logits[nl.ds(16 * block + 8, 8), :])
            nisa.activation(dst=tile[block], op=nl.tanh, data=tile[block], scale=0.2)
            nisa.tensor_scalar(dst=multiply_result[block], data=tile[block], op0=nl.multiply, operand0=5.0)
            nisa.dma_copy(dst=out[nl.ds(16 * block + 8, 8), :], src=multiply_result[block])
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    logits = np.zeros((56, 6), dtype=np.float32)
    nki.simulate(soft_cap[2])(logits)
