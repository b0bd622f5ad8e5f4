"""Scale, bias, and sums that the Scalar engine's registers carry from one instruction to the next."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

FOLDS = (np.add, np.subtract, np.multiply, np.maximum, np.minimum)


@nki.jit
def activation_accumulators(values, columns):
    x, column = nl.load(values), nl.load(columns)
    i_f = nl.arange(16)[None, :]
    results = nl.ndarray((8, 16 + 2 + len(FOLDS)), np.float32)
    nisa.activation(nl.copy, x, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset)
    nisa.activation(nl.square, x, scale=0.5, bias=1.0, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reduce)
    results[:, :16] = nisa.activation(
        nl.exp,
        x,
        scale=column[:, 0],
        bias=column[:, 1],
        reduce_op=nl.add,
        reduce_res=results[:, 16],
        reduce_cmd=nisa.reduce_cmd.reduce,
    )
    nisa.activation_reduce(nl.relu, x, reduce_op=nl.add, reduce_res=results[:, 17], mask=i_f < 10, dtype=nl.bfloat16)
    for at, fold in enumerate(FOLDS, 18):
        nisa.activation_reduce(nl.tanh, x, reduce_op=fold, reduce_res=results[:, at])
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values, columns):
    x = values.astype(np.float64)
    powers = np.exp(x * columns[:, :1] + columns[:, 1:])
    carried = np.square(x / 2 + 1).sum(axis=1) + powers.sum(axis=1)
    folds = [fold.reduce(np.tanh(x), axis=1) for fold in FOLDS]
    return np.column_stack([powers, carried, np.maximum(x[:, :10], 0).sum(axis=1), *folds])


if __name__ == "__main__":
    random = np.random.default_rng(0)
    activation_accumulators(random.standard_normal((8, 16), np.float32), random.random((8, 2), np.float32))
