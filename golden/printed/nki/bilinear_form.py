import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def bilinear_form(left: "float32[7, 5]", core: "float32[4, 5, 6]", right: "float32[7, 6]"):
    out = nl.ndarray((7, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    a = nl.ndarray((5, 7), dtype=nl.float32)
    nisa.dma_transpose(dst=a, src=left)
    b = nl.ndarray((7, 6), dtype=nl.float32)
    nisa.dma_copy(dst=b, src=right)
    scores = nl.ndarray((7, 4), dtype=nl.float32)
    for relation in range(4):
        core_tile = nl.ndarray((5, 6), dtype=nl.float32)
        nisa.dma_copy(dst=core_tile, src=core[relation, :, :])
        mapped = nl.ndarray((7, 6), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=mapped, stationary=a, moving=core_tile)
        multiply_result = nl.ndarray((7, 6), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result, data1=mapped, data2=b, op=nl.multiply)
        nisa.tensor_reduce(dst=scores[:, relation], op=nl.add, data=multiply_result, axis=(1,))
    nisa.dma_copy(dst=out, src=scores)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    left = np.zeros((7, 5), dtype=np.float32)
    core = np.zeros((4, 5, 6), dtype=np.float32)
    right = np.zeros((7, 6), dtype=np.float32)
    nki.simulate(bilinear_form[1])(left, core, right)
