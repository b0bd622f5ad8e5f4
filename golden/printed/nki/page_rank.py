import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def page_rank(links: "float32[8, 8]", rounds: "int32[1, 1]"):
    out = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    moves = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.dma_copy(dst=moves, src=links)
    moves_sum = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=moves_sum, op=nl.add, data=moves, axis=(1,), keepdims=True)
    reciprocal_result = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=moves_sum)
    moves_1 = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.tensor_scalar(dst=moves_1, data=moves, op0=nl.multiply, operand0=reciprocal_result)
    rank = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.memset(dst=rank, value=0.125)
    rounds_tile = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.dma_copy(dst=rounds_tile, src=rounds)
    count = nisa.register_alloc()
    nisa.register_load(dst=count, src=rounds_tile)

    def loop_body(_):
        product = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.psum)
        nisa.nc_matmul(dst=product, stationary=moves_1, moving=rank)
        nisa.tensor_scalar(dst=rank, data=product, op0=nl.multiply, operand0=0.85, op1=nl.add, operand1=0.01875)

    nl.fori_loop(0, count, loop_body)
    nisa.dma_copy(dst=out, src=rank)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    links = np.zeros((8, 8), dtype=np.float32)
    rounds = np.zeros((1, 1), dtype=np.int32)
    nki.simulate(page_rank[1])(links, rounds)
