import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def combine_experts(results: "float32[16, 6]", places: "int32[8, 2]", weights: "float32[8, 2]"):
    out = nl.ndarray((8, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    rows = nl.ndarray((8, 2), dtype=nl.int32)
    nisa.dma_copy(dst=rows, src=places)
    shares = nl.ndarray((8, 2), dtype=nl.float32)
    nisa.dma_copy(dst=shares, src=weights)
    total = nl.ndarray((8, 6), dtype=nl.float32)
    nisa.memset(dst=total, value=0)
    for choice in range(2):
        picked = nl.ndarray((8, 6), dtype=nl.float32)
        nisa.dma_copy(dst=picked, src=results.ap([[6, 8], [1, 6]], vector_offset=rows[:, choice], indirect_dim=0))
        multiply_result = nl.ndarray((8, 6), dtype=nl.float32)
        nisa.tensor_scalar(dst=multiply_result, data=picked, op0=nl.multiply, operand0=shares[:, choice])
        nisa.tensor_tensor(dst=total, data1=total, data2=multiply_result, op=nl.add)
    nisa.dma_copy(dst=out, src=total)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    results = np.zeros((16, 6), dtype=np.float32)
    places = np.zeros((8, 2), dtype=np.int32)
    weights = np.zeros((8, 2), dtype=np.float32)
    nki.simulate(combine_experts[1])(results, places, weights)
