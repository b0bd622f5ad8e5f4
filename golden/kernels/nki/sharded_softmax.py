"""A softmax over a vocabulary that is split between two cores, which swap their sums."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def sharded_softmax(logits):
    core = nl.program_id(0)
    half = nl.ds(16 * core, 16)
    powers, mine, theirs = (
        nl.ndarray((4, 16), nl.float32),
        nl.ndarray((4, 1), nl.float32),
        nl.ndarray((4, 1), nl.float32),
    )
    nisa.activation_reduce(powers, nl.exp, nl.load(logits[:, half]), nl.add, mine)
    nisa.sendrecv(mine, theirs, 1 - core, 1 - core, pipe_id=0)
    out = nl.ndarray(logits.shape, logits.dtype, buffer=nl.shared_hbm)
    nl.store(out[:, half], nl.multiply(powers, nl.reciprocal(nl.add(mine, theirs))))
    return out


def reference(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    sharded_softmax[2](np.random.default_rng(0).standard_normal((4, 32), np.float32))
