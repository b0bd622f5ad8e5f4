"""Quantises to four bits, and packs two values into each byte."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def pack_int4(weights):
    levels = nisa.tensor_scalar(nl.load(weights), nl.multiply, 15.0, dtype=nl.uint8)
    packed = nl.bitwise_or(levels[:, 0::2], nl.left_shift(levels[:, 1::2], 4))
    out = nl.ndarray(packed.shape, packed.dtype, buffer=nl.shared_hbm)
    nl.store(out, packed)
    return out


def reference(weights):
    return np.rint(15 * weights).reshape(6, 8, 2) @ [1, 16]


if __name__ == "__main__":
    pack_int4(np.random.default_rng(0).random((6, 16), np.float32))
