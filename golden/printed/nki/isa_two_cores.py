import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_two_cores(values: "float32[2, 8, 4]"):
    core = nl.program_id(0)
    shared = nl.ndarray((2, 8, 5, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    swapped = nl.ndarray((2, 8, 5, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values[core, :, :])
    results = nl.ndarray((8, 5, 4), dtype=nl.float32)
    nisa.sendrecv(dst=results[:, 0, :], src=x, send_to_rank=1 - core, recv_from_rank=1 - core, pipe_id=0)
    nisa.sendrecv(dst=results[:, 1, :], src=results[:, 0, :], send_to_rank=1 - core, recv_from_rank=1 - core, pipe_id=1, dma_engine=nisa.dma_engine.gpsimd_dma)
    nisa.sendrecv_compute(dst=results[:, 2, :], src=x, send_to_rank=1 - core, recv_from_rank=1 - core, reduce_op=nl.add)
    nisa.sendrecv_compute(dst=results[:, 3, :], src=x, send_to_rank=1 - core, recv_from_rank=1 - core, reduce_op=nl.maximum)
    nisa.sendrecv_compute(dst=results[:, 4, :], src=x, send_to_rank=1 - core, recv_from_rank=1 - core, reduce_op=nl.minimum)
    nisa.dma_copy(dst=shared[core, :, :, :], src=results)
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.unknown)
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.tensor)
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.scalar)
    nisa.core_barrier(data=shared, cores=(0, 1))
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.dma)
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.vector)
    nisa.core_barrier(data=shared, cores=(0, 1), engine=nisa.engine.sync)
    nisa.dma_copy(dst=swapped[core, :, :, :], src=shared[1 - core, :, :, :])
    return swapped


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((2, 8, 4), dtype=np.float32)
    nki.simulate(isa_two_cores[2])(values)
