"""Every operator of `tensor_scalar_reduce`, and every way to fold its results."""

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
FOLDS = (np.subtract, np.multiply, np.maximum, np.minimum)


@nki.jit
def tensor_scalar_reduce(values, columns):
    x, column = nl.load(values), nl.load(columns)
    i_f = nl.arange(4)[None, :]
    results = nl.zeros((8, len(OPERATORS) + len(FOLDS), 5), np.float32)
    for at, op in enumerate(OPERATORS):
        results[:, at, :4] = nisa.tensor_scalar_reduce(
            data=x, op0=op, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, at, 4]
        )
    for at, fold in enumerate(FOLDS, len(OPERATORS)):
        results[:, at, :4] = nisa.tensor_scalar_reduce(
            data=x,
            op0=nl.subtract,
            operand0=column,
            reverse0=True,
            reduce_op=fold,
            reduce_res=results[:, at, 4],
            mask=i_f < 3,
        )
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values, columns):
    tiles = [op(values, 2.0).astype(np.float64) for op in OPERATORS.values()]
    summed = [np.column_stack([tile, tile.sum(axis=1)]) for tile in tiles]
    kept = (columns - values)[:, :3]
    folded = [np.column_stack([kept, np.zeros(8), fold.reduce(kept, axis=1)]) for fold in FOLDS]
    return np.stack(summed + folded, axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    tensor_scalar_reduce(random.integers(1, 5, (8, 4)).astype(np.float32), random.random((8, 1), np.float32))
