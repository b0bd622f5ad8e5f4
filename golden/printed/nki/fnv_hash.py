import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def fnv_hash(tokens: "uint32[8, 6]"):
    out = nl.ndarray((8, 1), dtype=nl.uint32, buffer=nl.shared_hbm)
    words = nl.ndarray((8, 6), dtype=nl.uint32)
    nisa.dma_copy(dst=words, src=tokens)
    state = nl.ndarray((8, 1), dtype=nl.uint32)
    nisa.memset(dst=state, value=2166136261)
    prime = nl.ndarray((8, 1), dtype=nl.uint32)
    nisa.memset(dst=prime, value=16777619)
    for at in range(6):
        nisa.tensor_tensor(dst=state, data1=state, data2=words[:, at], op=nl.bitwise_xor)
        nisa.tensor_tensor(dst=state, data1=state, data2=prime, op=nl.multiply, engine=nisa.engine.gpsimd)
    nisa.dma_copy(dst=out, src=state)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    tokens = np.zeros((8, 6), dtype=np.uint32)
    nki.simulate(fnv_hash[1])(tokens)
