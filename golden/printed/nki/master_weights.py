import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def master_weights(master: "float32[8, 12]", gradient: "float16[8, 12]"):
    full_out = nl.ndarray((8, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    narrow_out = nl.ndarray((8, 12), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    full = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=full, src=master)
    gradient_tile = nl.ndarray((8, 12), dtype=nl.float16)
    nisa.dma_copy(dst=gradient_tile, src=gradient)
    nisa.scalar_tensor_tensor(dst=full, data=gradient_tile, op0=nl.multiply, operand0=-0.0009765625, op1=nl.add, operand1=full)
    narrow = nl.ndarray((8, 12), dtype=nl.bfloat16)
    nisa.tensor_copy(dst=narrow, src=full)
    nisa.dma_copy(dst=full_out, src=full)
    nisa.dma_copy(dst=narrow_out, src=narrow)
    return full_out, narrow_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    master = np.zeros((8, 12), dtype=np.float32)
    gradient = np.zeros((8, 12), dtype=np.float16)
    nki.simulate(master_weights[1])(master, gradient)
