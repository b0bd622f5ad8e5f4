import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dma_sums(a: "float32[8, 16]", b: "float32[8, 16]", rows: "int32[8, 1]"):
    out = nl.ndarray((2, 8, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    picks = nl.ndarray((8, 1), dtype=nl.int32)
    nisa.dma_copy(dst=picks, src=rows)
    total = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.dma_compute(dst=total, srcs=[a, b, a], reduce_op=nl.add)
    nisa.dma_compute(dst=total, srcs=[b.ap([[16, 8], [1, 16]], vector_offset=picks, indirect_dim=0), total], reduce_op=nl.add, oob_mode=nisa.oob_mode.skip)
    nisa.dma_compute(dst=out[0, :, :], srcs=[total, a], reduce_op=nl.add, scales=(0.5, 2.0), unique_indices=False)
    nisa.dma_copy(dst=out[1, :, :], src=a)
    nisa.dma_compute(dst=out.ap([[16, 8], [1, 16]], offset=128, vector_offset=picks, indirect_dim=1), srcs=[out.ap([[16, 8], [1, 16]], offset=128, vector_offset=picks, indirect_dim=1), total], reduce_op=nl.add, oob_mode=nisa.oob_mode.skip)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    a = np.zeros((8, 16), dtype=np.float32)
    b = np.zeros((8, 16), dtype=np.float32)
    rows = np.zeros((8, 1), dtype=np.int32)
    nki.simulate(dma_sums[1])(a, b, rows)
