"""Copies, transposes, gathers and a matmul."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def isa_movement(values, rows, places):
    x = nl.ndarray((32, 32), nl.float32)
    nisa.dma_copy(x, values, priority=1, engine=nisa.engine.dma)
    row, place = nl.load(rows), nl.load(places)
    results = nl.zeros((32, 11, 32), nl.float32)
    for at, engine in enumerate((nisa.engine.sync, nisa.engine.scalar, nisa.engine.gpsimd)):
        nisa.dma_copy(results[:, at], values, dge_mode=nisa.dge_mode.hwdge, engine=engine)
    nisa.dma_transpose(results[:, 3], values, priority=2, dge_mode=nisa.dge_mode.none)
    nisa.dma_transpose(results[:, 4], values.vector_select(0, row), None, None, nisa.dge_mode.swdge, nisa.oob_mode.skip)
    nisa.nc_transpose(results[:, 5], x)
    nisa.nc_stream_shuffle(results[:, 6], x, [31 - lane for lane in range(32)])
    nisa.nc_n_gather(results[:, 7, 0:1], x, row)
    nisa.local_gather(results[:, 8], x, place)
    product = nl.ndarray((32, 32), nl.float32, buffer=nl.psum)
    for k in range(2):
        nisa.nc_matmul(product, x, x, accumulate=k > 0)
    nisa.tensor_copy(results[:, 9], product)
    nisa.dropout(results[:, 10], x, 0.0)

    narrow = nl.ndarray((32, 2, 32), nl.float8_e4m3)
    nisa.memset(narrow, 0.5)
    nisa.nc_matmul(product, narrow, narrow, accumulate=False, perf_mode=nisa.matmul_perf_mode.double_row)
    nisa.tensor_scalar(row, row, nl.add, 1)
    addresses = nl.ndarray((32, 1), nl.int32)
    nisa.tensor_copy(addresses, row)
    nisa.tensor_scalar(addresses, addresses, nl.multiply, 2**24 + 1, op1=nl.add, operand1=3)
    return stored(results), stored(nl.copy(product)), stored(addresses)


def reference(values, rows, places):
    x, picked = values, np.zeros((32, 32))
    picked[:, :1] = np.take_along_axis(x, rows, 1)
    gathered = np.concatenate([x[at : at + 16][:, places[at : at + 16].T.ravel()] for at in (0, 16)])
    results = np.stack([x, x, x, x.T, x[rows[:, 0]].T, x.T, x[::-1], picked, gathered, 2 * x.T @ x, x], 1)
    return results, np.full((32, 32), 64 * 0.25), (rows + 1) * (2**24 + 1) + 3


if __name__ == "__main__":
    random = np.random.default_rng(0)
    rows, places = random.integers(0, 32, (32, 1), np.uint32), random.integers(0, 32, (32, 2), np.uint16)
    nki.simulate(isa_movement)(random.random((32, 32), np.float32), rows, places)
