import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def ell_matvec(values: "float32[12, 3]", columns: "uint32[12, 3]", x: "float32[1, 20]"):
    out = nl.ndarray((12, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    x_tile = nl.ndarray((1, 20), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x)
    spread_rows = nl.ndarray((12, 20), dtype=nl.float32)
    nisa.nc_stream_shuffle(dst=spread_rows, src=x_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    columns_tile = nl.ndarray((12, 3), dtype=nl.uint32)
    nisa.dma_copy(dst=columns_tile, src=columns)
    gathered = nl.ndarray((12, 3), dtype=nl.float32)
    nisa.nc_n_gather(dst=gathered, data=spread_rows, indices=columns_tile)
    values_tile = nl.ndarray((12, 3), dtype=nl.float32)
    nisa.dma_copy(dst=values_tile, src=values)
    multiply_result = nl.ndarray((12, 3), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=gathered, data2=values_tile, op=nl.multiply)
    product = nl.ndarray((12, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=product, op=nl.add, data=multiply_result, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=product)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((12, 3), dtype=np.float32)
    columns = np.zeros((12, 3), dtype=np.uint32)
    x = np.zeros((1, 20), dtype=np.float32)
    nki.simulate(ell_matvec[1])(values, columns, x)
