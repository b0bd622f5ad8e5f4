"""A stack of layers, each of whose outputs is the next one's input."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def deep_mlp(x, weights, biases):
    hidden, all_biases = nl.load(x), nl.load(biases)
    for layer in range(weights.shape[0]):
        product = nl.matmul(nl.load(weights[layer]), hidden, transpose_x=True)
        hidden = nl.ndarray(x.shape, nl.float32)
        nisa.activation(hidden, nl.tanh, product, bias=all_biases[:, layer : layer + 1])
    out = nl.ndarray(hidden.shape, hidden.dtype, buffer=nl.shared_hbm)
    nl.store(out, hidden)
    return out


def reference(x, weights, biases):
    for weight, bias in zip(weights, biases.T, strict=True):
        x = np.tanh(weight.T @ x + bias[:, None])
    return x


if __name__ == "__main__":
    random = np.random.default_rng(0)
    deep_mlp(
        random.standard_normal((8, 5), np.float32),
        random.standard_normal((6, 8, 8), np.float32) / 3,
        random.standard_normal((8, 6), np.float32),
    )
