import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def ranks(x: "float32[5, 9]"):
    out = nl.ndarray((5, 9), dtype=nl.int16, buffer=nl.shared_hbm)
    tile = nl.ndarray((5, 9), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    is_above = nl.ndarray((5, 9, 9), dtype=nl.float32)
    nisa.tensor_tensor(dst=is_above, data1=tile.ap([[9, 5], [1, 9], [0, 9]]), data2=tile.ap([[9, 5], [0, 9], [1, 9]]), op=nl.greater)
    rank = nl.ndarray((5, 9), dtype=nl.int16)
    nisa.tensor_reduce(dst=rank, op=nl.add, data=is_above, axis=(2,))
    nisa.dma_copy(dst=out, src=rank)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((5, 9), dtype=np.float32)
    nki.simulate(ranks[1])(x)
