import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def maxout(x: "float32[6, 21]"):
    out = nl.ndarray((6, 7), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((6, 21), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    largest = nl.ndarray((6, 7), dtype=nl.float32)
    nisa.tensor_reduce(dst=largest, op=nl.maximum, data=x_tile.ap([[21, 6], [1, 7], [7, 3]]), axis=(2,))
    nisa.dma_copy(dst=out, src=largest)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((6, 21), dtype=np.float32)
    nki.simulate(maxout[1])(x)
