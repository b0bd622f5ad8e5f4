"""Every arithmetic operator in each of the two places of `tensor_scalar`."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

BINARY = (np.add, np.subtract, np.multiply, np.divide, np.mod, np.fmod, np.power, np.maximum, np.minimum)
BINARY += (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
BINARY += (np.logical_and, np.logical_or, np.logical_xor)
OPERATORS = {op: op for op in BINARY} | {
    nl.logical_not: lambda x, _: x == 0,
    nl.abs: lambda x, _: np.abs(x),
    nl.rsqrt: lambda x, _: x**-0.5,
    nl.reciprocal: lambda x, _: 1 / x,
}


@nki.jit
def tensor_scalar_operators(values):
    x = nl.load(values)
    results = nl.ndarray((8, 2 * len(OPERATORS), 16), np.float32)
    for at, op in enumerate(OPERATORS):
        results[:, at] = nisa.tensor_scalar(x, op, 2.0)
    for at, op in enumerate(OPERATORS, len(OPERATORS)):
        results[:, at] = nisa.tensor_scalar(x, nl.multiply, 0.5, op1=op, operand1=2.0)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    return np.stack([op(x, 2.0) for x in (values, values / 2) for op in OPERATORS.values()], axis=1)


if __name__ == "__main__":
    tensor_scalar_operators(np.random.default_rng(0).integers(1, 7, (8, 16)).astype(np.float32))
