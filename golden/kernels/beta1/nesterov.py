"""Nesterov momentum in place, with a block of rows for each program."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np


@nki.jit
def nesterov(weights: nt.mutable_tensor, velocity: nt.mutable_tensor, gradient):
    rows = nl.ds(8 * nl.program_id(0), 8)
    g = nl.load(gradient[rows, :])
    faster = 0.9 * nl.load(velocity[rows, :]) + g
    nl.store(velocity[rows, :], faster)
    nl.store(weights[rows, :], nl.load(weights[rows, :]) - 0.1 * (g + 0.9 * faster))
    return weights, velocity


def reference(weights, velocity, gradient):
    return weights - 0.081 * velocity - 0.19 * gradient, 0.9 * velocity + gradient


if __name__ == "__main__":
    nesterov[4](*np.random.default_rng(0).standard_normal((3, 32, 6), np.float32))
