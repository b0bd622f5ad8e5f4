"""Operators on bit patterns, which keep all 32 bits where arithmetic would round them to float32."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

BINARY = (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.left_shift, np.right_shift)


@nki.jit
def bit_operators(words, counts):
    x, count = nl.load(words), nl.load(counts)
    results = nl.ndarray((8, 3 * len(BINARY) + 2, 16), np.uint32)
    for at, op in enumerate(BINARY):
        results[:, 3 * at] = nisa.tensor_tensor(x, count, op)
        results[:, 3 * at + 1] = nisa.tensor_scalar(x, op, 5)
        results[:, 3 * at + 2] = nisa.tensor_scalar(x, nl.bitwise_xor, 255, op1=op, operand1=count[:, 0])
    results[:, -2] = ~x
    results[:, -1] = nisa.tensor_scalar(x, nl.right_shift, 4, op1=nl.invert, operand1=0)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(words, counts):
    pairs = (words, counts), (words, np.uint32(5)), (words ^ 255, counts[:, :1])
    return np.stack([*(op(*pair) for op in BINARY for pair in pairs), ~words, ~(words >> 4)], axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    bit_operators(random.integers(0, 2**32, (8, 16), np.uint32), random.integers(0, 32, (8, 16), np.uint32))
