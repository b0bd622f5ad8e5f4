import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def traces(matrices: "float32[6, 5, 5]"):
    out = nl.ndarray((6, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((6, 5, 5), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=matrices)
    total = nl.ndarray((6, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=total, op=nl.add, data=tile.ap([[25, 6], [6, 5]]), axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=total)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    matrices = np.zeros((6, 5, 5), dtype=np.float32)
    nki.simulate(traces[1])(matrices)
