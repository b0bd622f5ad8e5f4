"""Two cores swap tiles, reduce them, and meet at barriers."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_two_cores(values):
    core = nl.program_id(0)
    peer = 1 - core
    x = nl.load(values[core])
    results = nl.ndarray((8, 5, 4), nl.float32)
    nisa.sendrecv(x, results[:, 0], peer, peer, pipe_id=0)
    nisa.sendrecv(results[:, 0], results[:, 1], peer, peer, pipe_id=1, dma_engine=nisa.dma_engine.gpsimd_dma)
    for at, op in enumerate((nl.add, nl.maximum, nl.minimum), 2):
        nisa.sendrecv_compute(x, results[:, at], peer, peer, op)
    shared = nl.ndarray((2, 8, 5, 4), nl.float32, buffer=nl.shared_hbm)
    nisa.dma_copy(shared[core], results)
    for engine in nisa.engine:
        nisa.core_barrier(shared, (0, 1), engine)
    swapped = nl.ndarray((2, 8, 5, 4), nl.float32, buffer=nl.shared_hbm)
    nisa.dma_copy(swapped[core], shared[peer])
    return swapped


def reference(values):
    reduced = values.sum(0), values.max(0), values.min(0)
    return np.array([np.stack([values[core], values[1 - core], *reduced], 1) for core in (0, 1)])


if __name__ == "__main__":
    nki.simulate(isa_two_cores[2])(np.random.default_rng(0).random((2, 8, 4), np.float32))
