import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def document_mask(scores: "float32[12, 12]", documents: "int32[1, 12]"):
    out = nl.ndarray((12, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    ids = nl.ndarray((1, 12), dtype=nl.float32)
    nisa.dma_copy(dst=ids, src=documents)
    ids_transposed = nl.ndarray((12, 1), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_transpose(dst=ids_transposed, data=ids)
    own = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.tensor_copy(dst=own, src=ids_transposed)
    rows = nl.ndarray((12, 12), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=rows, src=ids, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    is_same = nl.ndarray((12, 12), dtype=nl.uint8)
    nisa.tensor_scalar(dst=is_same, data=rows, op0=nl.equal, operand0=own)
    masked = nl.ndarray((12, 12), dtype=nl.float32)
    nisa.memset(dst=masked, value=-30000.0)
    scores_tile = nl.ndarray((12, 12), dtype=nl.float32)
    nisa.dma_copy(dst=scores_tile, src=scores)
    nisa.tensor_copy_predicated(dst=masked, src=scores_tile, predicate=is_same)
    nisa.dma_copy(dst=out, src=masked)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    scores = np.zeros((12, 12), dtype=np.float32)
    documents = np.zeros((1, 12), dtype=np.int32)
    nki.simulate(document_mask[1])(scores, documents)
