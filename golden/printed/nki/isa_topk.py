import os

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_topk(values: "bfloat16[32, 8]"):
    out = nl.ndarray((32, 2, 32), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((32, 2, 32), dtype=nl.uint32, buffer=nl.shared_hbm)
    x = nl.ndarray((32, 8), dtype=nl.bfloat16)
    nisa.dma_copy(dst=x, src=values)
    largest = nl.ndarray((32, 2, 32), dtype=nl.bfloat16)
    nisa.memset(dst=largest, value=0)
    places = nl.ndarray((32, 2, 32), dtype=nl.uint32)
    nisa.memset(dst=places, value=0)
    nisa.topk(val_dst=largest[:, 0, :], idx_dst=places[:, 0, :], src=x, n=120, sorted=True)
    nisa.topk(val_dst=largest[:, 1, :], idx_dst=places[:, 1, :], src=x, n=120)
    nisa.dma_copy(dst=out, src=largest)
    nisa.dma_copy(dst=out_1, src=places)
    return out, out_1


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((32, 8), dtype=ml_dtypes.bfloat16)
    nki.simulate(isa_topk[1])(values)
