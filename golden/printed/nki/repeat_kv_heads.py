import os

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def repeat_kv_heads(heads: "bfloat16[2, 5, 4]"):
    out = nl.ndarray((2, 3, 5, 4), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    nisa.dma_copy(dst=out, src=heads.ap([[20, 2], [0, 3], [4, 5], [1, 4]]))
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    heads = np.zeros((2, 5, 4), dtype=ml_dtypes.bfloat16)
    nki.simulate(repeat_kv_heads[1])(heads)
