"""`all_reduce` along one axis of a grid, with every operator, and a barrier."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np

COMMUTATIVE = (np.add, np.multiply, np.maximum, np.minimum, np.bitwise_and, np.bitwise_or, np.bitwise_xor)
COMMUTATIVE += (np.logical_and, np.logical_or, np.logical_xor)


@nki.jit
def program_reductions(values):
    out = nl.ndarray((2, 3, 8, len(COMMUTATIVE) + 1, 4), np.int32, buffer=nl.shared_hbm)
    group, member = nl.program_id(0), nl.program_id(1)
    x = nl.load(values[group, member])
    i_f = nl.arange(4)[None, :]
    results = nl.zeros((8, len(COMMUTATIVE) + 1, 4), np.int32)
    for at, op in enumerate(COMMUTATIVE):
        results[:, at] = nl.all_reduce(x, op, program_axes=[member])
    results[:, -1] = nl.all_reduce(x, np.add, [group, member], parallel_reduce=False, asynchronous=True, mask=i_f < 3)
    nl.sync_program(inactive_program_axes=[0])
    nl.store(out[group, member], results)
    return out


def reference(values):
    total = np.where(np.arange(4) < 3, values.sum(axis=(0, 1)), 0)
    results = [*(op.reduce(values, axis=1, keepdims=True) for op in COMMUTATIVE), total]
    return np.stack([np.broadcast_to(result, values.shape) for result in results], axis=3)


if __name__ == "__main__":
    program_reductions[2, 3](np.random.default_rng(0).integers(-2, 4, (2, 3, 8, 4), np.int32))
