"""Scales rows and columns in turn, transposing the tile between the two."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def sinkhorn(costs):
    plan = nisa.activation(nl.exp, nl.load(costs), scale=-2.0)
    for _ in nl.sequential_range(6):
        plan[...] = nl.transpose(plan / nl.sum(plan, axis=1, keepdims=True))
    out = nl.ndarray(plan.shape, plan.dtype, buffer=nl.shared_hbm)
    nl.store(out, plan)
    return out


def reference(costs):
    plan = np.exp(-2 * costs)
    for _ in range(3):
        plan /= plan.sum(axis=1, keepdims=True)
        plan /= plan.sum(0)
    return plan


if __name__ == "__main__":
    sinkhorn(np.random.default_rng(0).random((7, 7), np.float32))
