"""Every activation function through `activate2`, and the newer ones through `activation`."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
from scipy.special import erf, expit

TOLERANCE = 1e-4


def slope(function):
    return lambda x: (function(x + 1e-6) - function(x - 1e-6)) / 2e-6


def gelu(x):
    return x * (1 + erf(x / 2**0.5)) / 2


NEWER = {
    nl.prelu: lambda x: np.maximum(x, 0),
    nl.gelu_apprx_sigmoid_dx: slope(lambda x: x * expit(1.702 * x)),
    nl.log1p: np.log1p,
}
FUNCTIONS = NEWER | {
    nl.copy: lambda x: x,
    nl.sigmoid: expit,
    nl.relu: lambda x: np.maximum(x, 0),
    nl.gelu: gelu,
    nl.gelu_dx: slope(gelu),
    nl.gelu_apprx_tanh: lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    nl.gelu_apprx_sigmoid: lambda x: x * expit(1.702 * x),
    nl.silu: lambda x: x * expit(x),
    nl.silu_dx: slope(lambda x: x * expit(x)),
    nl.softplus: lambda x: np.log1p(np.exp(x)),
    nl.mish: lambda x: x * np.tanh(np.log1p(np.exp(x))),
    nl.erf: erf,
    nl.erf_dx: slope(erf),
    nl.rsqrt: lambda x: x**-0.5,
}
for name in ("square", "tanh", "exp", "log", "sin", "arctan", "sqrt", "reciprocal", "sign", "abs"):
    FUNCTIONS[getattr(nl, name)] = getattr(np, name)


@nki.jit
def isa_activations(values):
    x = nl.load(values)
    results = nl.ndarray((8, len(FUNCTIONS) + len(NEWER) + 1, 4), nl.float32)
    for at, op in enumerate(FUNCTIONS):
        engine = nisa.engine.gpsimd if op is nl.log1p else nisa.engine.scalar
        nisa.activate2(results[:, at], op, x, 2.0, 0.25, nl.multiply, nl.add, engine=engine)
        if op in NEWER:
            nisa.activation(results[:, len(FUNCTIONS) + at], op, x, engine=engine)
    nisa.reciprocal(results[:, -1], x)
    nl.device_print("reciprocals", results[0, -1])
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, results)
    return out


def reference(values):
    x = values.astype(np.float64)
    return np.stack([*(f(2 * x + 0.25) for f in FUNCTIONS.values()), *(f(x) for f in NEWER.values()), 1 / x], axis=1)


if __name__ == "__main__":
    nki.simulate(isa_activations)(np.random.default_rng(0).uniform(0.1, 1.2, (8, 4)).astype(np.float32))
