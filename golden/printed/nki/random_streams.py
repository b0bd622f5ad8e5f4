import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def random_streams(seed: "uint32[1, 1]", bounds: "float32[8, 2]"):
    out = nl.ndarray((8, 5, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    start = nl.ndarray((1, 1), dtype=nl.uint32)
    nisa.dma_copy(dst=start, src=seed)
    limits = nl.ndarray((8, 2), dtype=nl.float32)
    nisa.dma_copy(dst=limits, src=bounds)
    first = []
    for slot in range(2):
        first.append(nl.ndarray((8, 16), dtype=nl.uint16))
    for i in range(2):
        nisa.set_rng_seed(src_seeds=start)
        nisa.rng(dst=first[i])
    results = nl.ndarray((8, 5, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=results[:, 0, :], data1=first[0], data2=first[1], op=nl.equal)
    state = nl.ndarray((8, 6), dtype=nl.uint32)
    nisa.rand_get_state(dst=state)
    nisa.rng(dst=first[0], engine=nisa.engine.gpsimd)
    nisa.rand_set_state(src_seeds=state)
    nisa.rng(dst=first[1], engine=nisa.engine.gpsimd)
    nisa.tensor_tensor(dst=results[:, 1, :], data1=first[0], data2=first[1], op=nl.equal)
    state_1 = nl.ndarray((8, 24), dtype=nl.uint32)
    nisa.rand_get_state(dst=state_1, engine=nisa.engine.vector)
    nisa.rng(dst=first[0])
    nisa.rand_set_state(src_seeds=state_1, engine=nisa.engine.vector)
    nisa.rng(dst=first[1])
    nisa.tensor_tensor(dst=results[:, 2, :], data1=first[0], data2=first[1], op=nl.equal)
    nisa.rand2(dst=results[:, 3, :], min=2.0, max=2.001)
    nisa.rand2(dst=results[:, 4, :], min=limits[:, 0], max=limits[:, 1])
    nisa.dma_copy(dst=out, src=results)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    seed = np.zeros((1, 1), dtype=np.uint32)
    bounds = np.zeros((8, 2), dtype=np.float32)
    nki.simulate(random_streams[1])(seed, bounds)
