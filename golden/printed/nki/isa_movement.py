import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_movement(values: "float32[32, 32]", rows: "uint32[32, 1]", places: "uint16[32, 2]"):
    out = nl.ndarray((32, 11, 32), dtype=nl.float32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((32, 32), dtype=nl.float32, buffer=nl.shared_hbm)
    out_2 = nl.ndarray((32, 1), dtype=nl.int32, buffer=nl.shared_hbm)
    x = nl.ndarray((32, 32), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values, priority=1, engine=nisa.engine.dma)
    row = nl.ndarray((32, 1), dtype=nl.uint32)
    nisa.dma_copy(dst=row, src=rows)
    place = nl.ndarray((32, 2), dtype=nl.uint16)
    nisa.dma_copy(dst=place, src=places)
    results = nl.ndarray((32, 11, 32), dtype=nl.float32)
    nisa.memset(dst=results, value=0)
    nisa.dma_copy(dst=results[:, 0, :], src=values, dge_mode=nisa.dge_mode.hwdge, engine=nisa.engine.sync)
    nisa.dma_copy(dst=results[:, 1, :], src=values, dge_mode=nisa.dge_mode.hwdge, engine=nisa.engine.scalar)
    nisa.dma_copy(dst=results[:, 2, :], src=values, dge_mode=nisa.dge_mode.hwdge, engine=nisa.engine.gpsimd)
    nisa.dma_transpose(dst=results[:, 3, :], src=values, dge_mode=nisa.dge_mode.none, priority=2)
    nisa.dma_transpose(dst=results[:, 4, :], src=values.ap([[32, 32], [1, 32]], vector_offset=row, indirect_dim=0), dge_mode=nisa.dge_mode.swdge, oob_mode=nisa.oob_mode.skip)
    nisa.nc_transpose(dst=results[:, 5, :], data=x)
    nisa.nc_stream_shuffle(dst=results[:, 6, :], src=x, shuffle_mask=[31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0])
    nisa.nc_n_gather(dst=results[:, 7, 0], data=x, indices=row)
    nisa.local_gather(dst=results[:, 8, :], src_buffer=x, index=place)
    product = nl.ndarray((32, 32), dtype=nl.float32, buffer=nl.psum)
    for k in range(2):
        nisa.nc_matmul(dst=product, stationary=x, moving=x, accumulate=k >= 1)
    nisa.tensor_copy(dst=results[:, 9, :], src=product)
    nisa.dropout(dst=results[:, 10, :], data=x, prob=0.0)
    narrow = nl.ndarray((32, 2, 32), dtype=nl.float8_e4m3)
    nisa.memset(dst=narrow, value=0.5)
    nisa.nc_matmul(dst=product, stationary=narrow, moving=narrow, perf_mode=nisa.matmul_perf_mode.double_row, accumulate=False)
    nisa.tensor_scalar(dst=row, data=row, op0=nl.add, operand0=1)
    addresses = nl.ndarray((32, 1), dtype=nl.int32)
    nisa.tensor_copy(dst=addresses, src=row)
    nisa.tensor_scalar(dst=addresses, data=addresses, op0=nl.multiply, operand0=16777217, op1=nl.add, operand1=3)
    nisa.dma_copy(dst=out, src=results)
    product_copy = nl.ndarray((32, 32), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy, src=product)
    nisa.dma_copy(dst=out_1, src=product_copy)
    nisa.dma_copy(dst=out_2, src=addresses)
    return out, out_1, out_2


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((32, 32), dtype=np.float32)
    rows = np.zeros((32, 1), dtype=np.uint32)
    places = np.zeros((32, 2), dtype=np.uint16)
    nki.simulate(isa_movement[1])(values, rows, places)
