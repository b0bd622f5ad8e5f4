"""Generalised advantage estimation, which walks time backwards."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def advantage_estimates(rewards, values):
    v = nl.load(values)
    advantage = nl.load(rewards) + 0.9 * v[:, 1:] - v[:, :-1]
    for t in nl.sequential_range(rewards.shape[1] - 2, -1, -1):
        advantage[:, t] += 0.72 * advantage[:, t + 1]
    out = nl.ndarray(advantage.shape, advantage.dtype, buffer=nl.shared_hbm)
    nl.store(out, advantage)
    return out


def reference(rewards, values):
    return (rewards + 0.9 * values[:, 1:] - values[:, :-1]) @ np.tril(0.72 ** np.subtract.outer(range(10), range(10)))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    advantage_estimates(random.standard_normal((4, 10), np.float32), random.standard_normal((4, 11), np.float32))
