import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def prune_two_of_four(weights: "float32[6, 16]"):
    out = nl.ndarray((6, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    weights_tile = nl.ndarray((6, 16), dtype=nl.float32)
    nisa.dma_copy(dst=weights_tile, src=weights)
    size = nl.ndarray((6, 4, 4), dtype=nl.float32)
    nisa.activation(dst=size, op=nl.abs, data=weights_tile.reshape((6, 4, 4)))
    beaten = nl.ndarray((6, 4, 4), dtype=nl.float32)
    nisa.memset(dst=beaten, value=0)
    for rival in range(4):
        is_smaller = nl.ndarray((6, 4, 4), dtype=nl.float32)
        nisa.tensor_tensor(dst=is_smaller, data1=size, data2=size.ap([[16, 6], [4, 4], [0, 4]], offset=rival), op=nl.less)
        nisa.tensor_tensor(dst=beaten, data1=beaten, data2=is_smaller, op=nl.add)
    nisa.scalar_tensor_tensor(dst=weights_tile.reshape((6, 4, 4)), data=beaten, op0=nl.less, operand0=2.0, op1=nl.multiply, operand1=weights_tile.reshape((6, 4, 4)))
    nisa.dma_copy(dst=out, src=weights_tile)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    weights = np.zeros((6, 16), dtype=np.float32)
    nki.simulate(prune_two_of_four[1])(weights)
