"""The FNV-1a hash of each row, whose products wrap at 32 bits."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def fnv_hash(tokens):
    words = nl.load(tokens)
    state, prime = nl.full((8, 1), 2166136261, nl.uint32), nl.full((8, 1), 16777619, nl.uint32)
    for at in range(tokens.shape[1]):
        nisa.tensor_tensor(state, state, words[:, at : at + 1], nl.bitwise_xor)
        nisa.tensor_tensor(state, state, prime, nl.multiply, engine=nisa.engine.gpsimd)
    out = nl.ndarray(state.shape, state.dtype, buffer=nl.shared_hbm)
    nl.store(out, state)
    return out


def reference(tokens):
    state = np.full((8, 1), 2166136261)
    for column in tokens.T:
        state = (state ^ column[:, None]) * 16777619 % 2**32
    return state


if __name__ == "__main__":
    fnv_hash(np.random.default_rng(0).integers(0, 256, (8, 6), np.uint32))
