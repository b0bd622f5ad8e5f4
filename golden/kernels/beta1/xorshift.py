"""Marsaglia's generator, with a stream in each element and a block of output for each draw."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def xorshift(seeds):
    state = nl.load(seeds)
    out = nl.ndarray((3, *seeds.shape), seeds.dtype, buffer=nl.shared_hbm)
    for draw in nl.sequential_range(3):
        for shift, bits in ((nl.left_shift, 13), (nl.right_shift, 17), (nl.left_shift, 5)):
            state[...] = nl.bitwise_xor(state, shift(state, bits))
        nl.store(out[draw], state)
    return out


def reference(seeds):
    draws = []
    for _ in range(3):
        seeds = seeds ^ seeds << 13
        seeds ^= seeds >> 17
        seeds ^= seeds << 5
        draws.append(seeds)
    return np.array(draws)


if __name__ == "__main__":
    xorshift(np.random.default_rng(0).integers(1, 2**32, (4, 4), np.uint32))
