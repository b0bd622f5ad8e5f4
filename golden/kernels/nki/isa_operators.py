"""The operators that Beta 1 lacks, in each instruction that takes one."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np

BINARY = {
    nl.abs_max: lambda x, y: np.where(abs(x) > abs(y), x, y),
    nl.abs_min: lambda x, y: np.where(abs(x) < abs(y), x, y),
    nl.average: lambda x, y: (x + y) / 2,
}
OPERATORS = BINARY | {nl.square: lambda x, _: x * x, nl.relu: lambda x, _: x * (x > 0), nl.bypass: lambda x, _: x}


@nki.jit
def isa_operators(values, others):
    x, y = nl.load(values), nl.load(others)
    results = nl.ndarray((8, len(OPERATORS), 7, 4), nl.float32)
    nisa.memset(results, 0.0)
    for at, op in enumerate(OPERATORS):
        operand = 1.5 if op in BINARY else None
        nisa.tensor_scalar(results[:, at, 0], x, op, operand)
        nisa.tensor_scalar(results[:, at, 1], x, nl.add, 1.0, op1=op, operand1=operand)
        nisa.tensor_scalar_reduce(results[:, at, 2], x, op, operand, nl.add)
        nisa.tensor_scalar_cumulative(results[:, at, 3], x, op, nl.add, 1.5)
        if op in BINARY:
            nisa.tensor_tensor(results[:, at, 4], x, y, op)
            nisa.tensor_tensor_scan(results[:, at, 5], x, y, 0.25, op, nl.add)
            nisa.tensor_tensor_scan(results[:, at, 6], x, y, 0.25, nl.add, op)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, results)
    return out


def scanned(values, others, first, second):
    states = [0.25]
    for x, y in zip(values.T, others.T, strict=True):
        states.append(second(first(x, states[-1]), y))
    return np.stack(states[1:], axis=1)


def reference(values, others):
    results = np.zeros((8, len(OPERATORS), 7, 4))
    for at, (name, op) in enumerate(OPERATORS.items()):
        rows = [op(values, 1.5), op(values + 1, 1.5), op(values, 1.5), op(values, 1.5).cumsum(1)]
        if name in BINARY:
            rows += [op(values, others), scanned(values, others, op, np.add), scanned(values, others, np.add, op)]
        results[:, at, : len(rows)] = np.stack(rows, axis=1)
    return results


if __name__ == "__main__":
    nki.simulate(isa_operators)(*np.random.default_rng(0).normal(0, 2, (2, 8, 4)).astype(np.float32))
