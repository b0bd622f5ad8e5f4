"""Folds along the free axes and across partitions, with every operator that each allows."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

COMMUTATIVE = (np.add, np.multiply, np.maximum, np.minimum, np.bitwise_and, np.bitwise_or, np.bitwise_xor)
COMMUTATIVE += (np.logical_and, np.logical_or, np.logical_xor)
ACROSS = (np.add, np.maximum, np.bitwise_and, np.bitwise_or, np.bitwise_xor)


@nki.jit
def reductions(values):
    x = nl.load(values)
    i_p, _, i_f = nl.mgrid[0:8, 0:2, 0:3]
    results = nl.zeros((8, len(COMMUTATIVE) + 3, 2), np.int32)
    for at, op in enumerate((*COMMUTATIVE, np.subtract)):
        results[:, at] = nisa.tensor_reduce(op, x, axis=2)
    results[:, -2, 0] = nisa.tensor_reduce(nl.maximum, x, axis=[1, 2], negate=True, keepdims=True)
    results[:, -1] = nl.sum(x, axis=2, mask=i_f < 2)
    row = nl.ndarray((1, len(ACROSS) + 1, 2, 3), np.int32)
    for at, op in enumerate(ACROSS):
        row[:, at] = nisa.tensor_partition_reduce(op, x)
    row[:, -1] = nisa.tensor_partition_reduce(nl.add, x, mask=i_p < 5)
    results_out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(results_out, results)
    row_out = nl.ndarray(row.shape, row.dtype, buffer=nl.shared_hbm)
    nl.store(row_out, row)
    return results_out, row_out


def reference(values):
    along = [op.reduce(values, axis=2) for op in (*COMMUTATIVE, np.subtract)]
    negated = np.column_stack([-values.max(axis=(1, 2)), np.zeros(8)])
    across = [op.reduce(values, axis=0) for op in ACROSS] + [values[:5].sum(axis=0)]
    return np.stack([*along, negated, values[..., :2].sum(axis=2)], axis=1), np.stack(across)[None]


if __name__ == "__main__":
    reductions(np.random.default_rng(0).integers(-2, 4, (8, 2, 3), np.int32))
