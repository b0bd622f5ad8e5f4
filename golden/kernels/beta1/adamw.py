"""One step of AdamW, with the bias corrections folded into constants."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def adamw(weights, gradient, moments, step):
    g = nl.load(gradient)
    first = 0.9 * nl.load(moments[0]) + 0.1 * g
    second = 0.99 * nl.load(moments[1]) + 0.01 * g * g
    change = first / (1 - 0.9**step) / (nl.sqrt(second / (1 - 0.99**step)) + 1e-8)
    updated = 0.999 * nl.load(weights) - 0.01 * change
    updated_out = nl.ndarray(updated.shape, updated.dtype, buffer=nl.shared_hbm)
    nl.store(updated_out, updated)
    first_out = nl.ndarray(first.shape, first.dtype, buffer=nl.shared_hbm)
    nl.store(first_out, first)
    second_out = nl.ndarray(second.shape, second.dtype, buffer=nl.shared_hbm)
    nl.store(second_out, second)
    return updated_out, first_out, second_out


def reference(weights, gradient, moments, step):
    m, v = moments[0] + (gradient - moments[0]) / 10, moments[1] + (gradient**2 - moments[1]) / 100
    return weights - 0.01 * (m / (1 - 0.9**step) / (np.sqrt(v / (1 - 0.99**step)) + 1e-8) + 0.1 * weights), m, v


if __name__ == "__main__":
    random = np.random.default_rng(0)
    adamw(
        random.standard_normal((8, 16), np.float32),
        random.standard_normal((8, 16), np.float32),
        random.random((2, 8, 16), np.float32),
        3,
    )
