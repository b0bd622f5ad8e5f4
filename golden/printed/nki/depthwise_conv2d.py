import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def depthwise_conv2d(image: "float32[4, 5, 6]", filters: "float32[4, 3, 3]"):
    out = nl.ndarray((4, 5, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    padded = nl.ndarray((4, 7, 8), dtype=nl.float32)
    nisa.memset(dst=padded, value=0)
    taps = nl.ndarray((4, 3, 3), dtype=nl.float32)
    nisa.dma_copy(dst=taps, src=filters)
    total = nl.ndarray((4, 5, 6), dtype=nl.float32)
    nisa.memset(dst=total, value=0)
    nisa.dma_copy(dst=padded[:, 1:6, 1:7], src=image)
    for y in range(3):
        for x in range(3):
            nisa.scalar_tensor_tensor(dst=total, data=padded[:, nl.ds(y, 5), nl.ds(x, 6)], op0=nl.multiply, operand0=taps[:, y, x], op1=nl.add, operand1=total)
    nisa.dma_copy(dst=out, src=total)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    image = np.zeros((4, 5, 6), dtype=np.float32)
    filters = np.zeros((4, 3, 3), dtype=np.float32)
    nki.simulate(depthwise_conv2d[1])(image, filters)
