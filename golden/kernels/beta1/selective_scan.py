"""Mamba's recurrence: one scan over time for each of a few states."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def selective_scan(x, steps, decay, inward, outward):
    dt, rates = nl.load(steps), nl.load(decay)
    driven, y = dt * nl.load(x), nl.zeros(x.shape, nl.float32)
    for n in nl.sequential_range(decay.shape[1]):
        one = nl.ds(n, 1)
        keep = nisa.activation(nl.exp, dt, scale=rates[:, one])
        state = nisa.tensor_tensor_scan(
            keep, driven * nl.load(inward[one, :]).broadcast_to(x.shape), 0.0, nl.multiply, nl.add
        )
        y += state * nl.load(outward[one, :]).broadcast_to(x.shape)
    out = nl.ndarray(y.shape, y.dtype, buffer=nl.shared_hbm)
    nl.store(out, y)
    return out


def reference(x, steps, decay, inward, outward):
    state, y = np.zeros(decay.shape), np.zeros(x.shape)
    for t in range(x.shape[1]):
        state = np.exp(steps[:, [t]] * decay) * state + np.outer(steps[:, t] * x[:, t], inward[:, t])
        y[:, t] = state @ outward[:, t]
    return y


if __name__ == "__main__":
    random = np.random.default_rng(0)
    selective_scan(
        random.standard_normal((6, 14), np.float32),
        random.random((6, 14), np.float32),
        -random.random((6, 3), np.float32),
        random.standard_normal((3, 14), np.float32),
        random.standard_normal((3, 14), np.float32),
    )
