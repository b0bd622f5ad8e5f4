"""`loop_reduce` folds the iterations of a loop into whatever it is assigned to."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np

COMMUTATIVE = (np.add, np.multiply, np.maximum, np.minimum, np.bitwise_and, np.bitwise_or, np.bitwise_xor)
COMMUTATIVE += (np.logical_and, np.logical_or, np.logical_xor)


@nki.jit
def loop_reductions(values):
    results = nl.ndarray((8, len(COMMUTATIVE) + 1, 4), np.int32)
    for k in nl.affine_range(3):
        x = nl.load(values[k])
        for at, op in enumerate(COMMUTATIVE):
            results[:, at] = nl.loop_reduce(x, op, loop_indices=[k])
        results[:, -1] = nl.loop_reduce(x, np.add, loop_indices=[k], mask=k < 2)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    return np.stack([*(op.reduce(values) for op in COMMUTATIVE), values[:2].sum(axis=0)], axis=1)


if __name__ == "__main__":
    loop_reductions(np.random.default_rng(0).integers(-2, 4, (3, 8, 4), np.int32))
