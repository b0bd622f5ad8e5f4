"""A margin loss whose square and sum are one instruction."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def squared_hinge(scores, signs):
    slack = nl.multiply(nl.load(scores), nl.load(signs, dtype=nl.float32))
    nisa.tensor_scalar(slack, slack, nl.subtract, 1.0, reverse0=True, op1=nl.maximum, operand1=0.0)
    loss = nl.ndarray((scores.shape[0], 1), nl.float32)
    nisa.activation_reduce(slack, nl.square, slack, nl.add, loss)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(scores, signs):
    return (np.maximum(1 - scores * signs, 0) ** 2).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    squared_hinge(random.standard_normal((8, 12), np.float32), 2 * random.integers(0, 2, (8, 12), np.int8) - 1)
