"""An LSTM over a few steps, with its four gates in one tile."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def lstm(x, recurrent):
    weights, hidden, cell = nl.load(recurrent), nl.zeros((4, 6), nl.float32), nl.zeros((4, 6), nl.float32)
    out = nl.ndarray((x.shape[0], 4, 6), x.dtype, buffer=nl.shared_hbm)
    for t in nl.sequential_range(x.shape[0]):
        gates = nl.load(x[t]) + nl.matmul(hidden, weights)
        opened = nl.sigmoid(gates[:, :18])
        cell[...] = opened[:, :6] * cell + opened[:, 6:12] * nl.tanh(gates[:, 18:])
        hidden[...] = opened[:, 12:] * nl.tanh(cell)
        nl.store(out[t], hidden)
    return out


def reference(x, recurrent):
    cell, history = 0, [np.zeros((4, 6))]
    for step in x:
        forget, take, show, fresh = np.split(step + history[-1] @ recurrent, 4, 1)
        cell = cell / (1 + np.exp(-forget)) + np.tanh(fresh) / (1 + np.exp(-take))
        history.append(np.tanh(cell) / (1 + np.exp(-show)))
    return np.array(history[1:])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    lstm(random.standard_normal((5, 4, 24), np.float32), random.standard_normal((6, 24), np.float32))
