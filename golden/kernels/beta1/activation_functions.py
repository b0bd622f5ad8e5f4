"""Every function of the Scalar engine, and those that only `nki.language` offers."""

import math

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

FUNCTIONS = {
    nl.copy: lambda x: x,
    nl.square: np.square,
    nl.sigmoid: lambda x: 1 / (1 + np.exp(-x)),
    nl.relu: lambda x: np.maximum(x, 0),
    nl.gelu: lambda x: x * normal_cdf(x),
    nl.gelu_dx: lambda x: normal_cdf(x) + x * np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
    nl.gelu_apprx_tanh: lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
    nl.gelu_apprx_sigmoid: lambda x: x / (1 + np.exp(-1.702 * x)),
    nl.silu: lambda x: x / (1 + np.exp(-x)),
    nl.silu_dx: lambda x: (1 + np.exp(-x) + x * np.exp(-x)) / (1 + np.exp(-x)) ** 2,
    nl.tanh: np.tanh,
    nl.softplus: lambda x: np.log1p(np.exp(x)),
    nl.mish: lambda x: x * np.tanh(np.log1p(np.exp(x))),
    nl.erf: np.vectorize(math.erf),
    nl.erf_dx: lambda x: 2 / np.sqrt(np.pi) * np.exp(-x * x),
    nl.exp: np.exp,
    nl.log: np.log,
    nl.sin: np.sin,
    nl.arctan: np.arctan,
    nl.sqrt: np.sqrt,
    nl.rsqrt: lambda x: x**-0.5,
    nl.reciprocal: np.reciprocal,
    nl.sign: np.sign,
    nl.abs: np.abs,
}
EXPANDED = {nl.cos: np.cos, nl.tan: np.tan, nl.floor: np.floor, nl.ceil: np.ceil, nl.trunc: np.trunc}


def normal_cdf(x):
    return (1 + np.vectorize(math.erf)(x / np.sqrt(2))) / 2


@nki.jit
def activation_functions(values):
    x = nl.load(values)
    results = nl.ndarray((8, len(FUNCTIONS) + len(EXPANDED), 16), np.float32)
    for at, function in enumerate(FUNCTIONS):
        results[:, at] = nisa.activation(function, x)
    for at, function in enumerate(EXPANDED, len(FUNCTIONS)):
        results[:, at] = function(x)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    return np.stack([function(values.astype(np.float64)) for function in (FUNCTIONS | EXPANDED).values()], axis=1)


if __name__ == "__main__":
    activation_functions(np.linspace(0.1, 1.4, 128, dtype=np.float32).reshape(8, 16))
