"""`tensor_scalar_cumulative`: its operators, and each way to start its accumulator."""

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
STARTS = {np.subtract: 0, np.multiply: 1, np.maximum: -np.inf, np.minimum: np.inf}


@nki.jit
def cumulative(values, columns):
    x, column = nl.load(values), nl.load(columns)
    i_f = nl.arange(4)[None, :]
    results = nl.zeros((8, len(OPERATORS) + len(STARTS) + 3, 4), np.float32)
    for at, op in enumerate(OPERATORS):
        nisa.tensor_scalar_cumulative(results[:, at], x, op, nl.add, 2.0)
    for at, op in enumerate(STARTS, len(OPERATORS)):
        nisa.tensor_scalar_cumulative(results[:, at], x, nl.multiply, op, column)
    nisa.tensor_scalar_cumulative(
        results[:, -3], x, nl.add, nl.add, 0.0, 10.0, nisa.reduce_cmd.load_reduce, mask=i_f < 3
    )
    nisa.tensor_scalar_cumulative(results[:, -2], x, nl.add, nl.add, 0.0, column, nisa.reduce_cmd.load_reduce)
    nisa.tensor_scalar_cumulative(results[:, -1], x, nl.add, nl.add, 0.0, reduce_cmd=nisa.reduce_cmd.reduce)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values, columns):
    results = [np.cumsum(op(values, 2.0), axis=1) for op in OPERATORS.values()]
    for op, state in STARTS.items():
        results.append(np.stack([state := op(term, state) for term in (values * columns).T], axis=1))
    sums = np.cumsum(values, axis=1)
    return np.stack(
        [*results, np.where(np.arange(4) < 3, 10 + sums, 0), columns + sums, columns + sums[:, -1:] + sums], axis=1
    )


if __name__ == "__main__":
    random = np.random.default_rng(0)
    cumulative(random.integers(1, 5, (8, 4)).astype(np.float32), random.standard_normal((8, 1), np.float32))
