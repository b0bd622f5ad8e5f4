import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def squared_hinge(scores: "float32[8, 12]", signs: "int8[8, 12]"):
    out = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    scores_tile = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=scores_tile, src=scores)
    signs_tile = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=signs_tile, src=signs)
    slack = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=slack, data1=scores_tile, data2=signs_tile, op=nl.multiply)
    nisa.tensor_scalar(dst=slack, data=slack, op0=nl.subtract, operand0=1.0, reverse0=True, op1=nl.maximum, operand1=0.0)
    loss = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.activation_reduce(dst=slack, op=nl.square, data=slack, reduce_op=nl.add, reduce_res=loss)
    nisa.dma_copy(dst=out, src=loss)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    scores = np.zeros((8, 12), dtype=np.float32)
    signs = np.zeros((8, 12), dtype=np.int8)
    nki.simulate(squared_hinge[1])(scores, signs)
