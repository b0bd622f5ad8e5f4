"""Counts set bits by adding fields that double in width."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def popcount(words):
    counts = nl.load(words)
    for shift, fields in ((1, 0x5555), (2, 0x3333), (4, 0x0F0F), (8, 0x00FF)):
        high = nisa.tensor_scalar(counts, nl.right_shift, shift, op1=nl.bitwise_and, operand1=fields)
        counts = nl.add(nl.bitwise_and(counts, fields), high)
    out = nl.ndarray(counts.shape, counts.dtype, buffer=nl.shared_hbm)
    nl.store(out, counts)
    return out


def reference(words):
    return sum(words >> bit & 1 for bit in range(16))


if __name__ == "__main__":
    popcount(np.random.default_rng(0).integers(0, 2**16, (4, 12), np.uint16))
