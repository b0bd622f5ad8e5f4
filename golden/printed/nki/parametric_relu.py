import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def parametric_relu(x: "float32[8, 15]", slopes: "float32[8, 1]"):
    out = nl.ndarray((8, 15), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((8, 15), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    slopes_tile = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.dma_copy(dst=slopes_tile, src=slopes)
    leaky = nl.ndarray((8, 15), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=leaky, data=tile, op0=nl.multiply, operand0=slopes_tile, op1=nl.maximum, operand1=tile)
    nisa.dma_copy(dst=out, src=leaky)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((8, 15), dtype=np.float32)
    slopes = np.zeros((8, 1), dtype=np.float32)
    nki.simulate(parametric_relu[1])(x, slopes)
