import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def grayscale(pixels: "uint8[6, 9, 3]"):
    out = nl.ndarray((6, 9), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 9, 3), dtype=nl.uint8)
    nisa.dma_copy(dst=tile, src=pixels)
    gray = nl.ndarray((6, 9), dtype=nl.float32)
    nisa.memset(dst=gray, value=0)
    nisa.scalar_tensor_tensor(dst=gray, data=tile[:, :, 0], op0=nl.multiply, operand0=0.001172549019607843, op1=nl.add, operand1=gray)
    nisa.scalar_tensor_tensor(dst=gray, data=tile[:, :, 1], op0=nl.multiply, operand0=0.0023019607843137255, op1=nl.add, operand1=gray)
    nisa.scalar_tensor_tensor(dst=gray, data=tile[:, :, 2], op0=nl.multiply, operand0=0.0004470588235294118, op1=nl.add, operand1=gray)
    nisa.dma_copy(dst=out, src=gray)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    pixels = np.zeros((6, 9, 3), dtype=np.uint8)
    nki.simulate(grayscale[1])(pixels)
