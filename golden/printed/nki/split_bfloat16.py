import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def split_bfloat16(x: "float32[4, 10]"):
    whole_out = nl.ndarray((4, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    rest_out = nl.ndarray((4, 10), dtype=nl.float32, buffer=nl.shared_hbm)
    rest = nl.ndarray((4, 10), dtype=nl.float32)
    nisa.dma_copy(dst=rest, src=x)
    terms = nl.ndarray((4, 3, 10), dtype=nl.bfloat16)
    for term in range(3):
        nisa.tensor_copy(dst=terms[:, term, :], src=rest)
        nisa.tensor_tensor(dst=rest, data1=rest, data2=terms[:, term, :], op=nl.subtract)
    whole = nl.ndarray((4, 10), dtype=nl.float32)
    nisa.tensor_reduce(dst=whole, op=nl.add, data=terms.ap([[30, 4], [1, 10], [10, 3]]), axis=(2,))
    nisa.dma_copy(dst=whole_out, src=whole)
    nisa.dma_copy(dst=rest_out, src=rest)
    return whole_out, rest_out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 10), dtype=np.float32)
    nki.simulate(split_bfloat16[1])(x)
