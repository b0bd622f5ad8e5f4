import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def codebook_lookup(codes: "uint8[8, 12]", codebook: "float16[1, 16]"):
    out = nl.ndarray((8, 12), dtype=nl.float16, buffer=nl.shared_hbm)
    codebook_tile = nl.ndarray((1, 16), dtype=nl.float16)
    nisa.dma_copy(dst=codebook_tile, src=codebook)
    table_rows = nl.ndarray((8, 16), dtype=nl.float16)
    nisa.nc_stream_shuffle(dst=table_rows, src=codebook_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    codes_tile = nl.ndarray((8, 12), dtype=nl.uint32)
    nisa.dma_copy(dst=codes_tile, src=codes)
    weights = nl.ndarray((8, 12), dtype=nl.float16)
    nisa.nc_n_gather(dst=weights, data=table_rows, indices=codes_tile)
    nisa.dma_copy(dst=out, src=weights)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    codes = np.zeros((8, 12), dtype=np.uint8)
    codebook = np.zeros((1, 16), dtype=np.float16)
    nki.simulate(codebook_lookup[1])(codes, codebook)
