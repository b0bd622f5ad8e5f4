"""A maximum that the Vector engine's registers carry across several selects."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def select_reduce(values, flags, columns):
    x, flag, column = nl.load(values), nl.load(flags), nl.load(columns)
    i_f = nl.arange(16)[None, :]
    results = nl.zeros((8, 4, 16), np.float32)
    largest = nl.ndarray((8, 2), np.float32)
    nisa.select_reduce(dst=results[:, 0], predicate=flag, on_true=x, on_false=9.0, reduce_cmd=nisa.reduce_cmd.reset)
    nisa.select_reduce(
        dst=results[:, 1],
        predicate=flag,
        on_true=x,
        on_false=column,
        reduce_cmd=nisa.reduce_cmd.reduce,
        reduce_res=largest[:, 0],
    )
    nisa.select_reduce(
        dst=results[:, 2],
        predicate=flag,
        on_true=x,
        on_false=-9.0,
        reverse_pred=True,
        reduce_cmd=nisa.reduce_cmd.reset_reduce,
        reduce_res=largest[:, 1],
    )
    nisa.select_reduce(dst=results[:, 3], predicate=flag, on_true=x, on_false=1.0, mask=i_f < 10)
    results_out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(results_out, results)
    largest_out = nl.ndarray(largest.shape, largest.dtype, buffer=nl.shared_hbm)
    nl.store(largest_out, largest)
    return results_out, largest_out


def reference(values, flags, columns):
    results = [np.where(flags, values, 9), np.where(flags, values, columns), np.where(flags, -9, values)]
    results = np.stack([*results, np.where(flags, values, 1) * (np.arange(16) < 10)], axis=1)
    return results, results[:, 1:3].max(axis=2)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    select_reduce(
        random.random((8, 16), np.float32), random.integers(0, 2, (8, 16), np.uint8), random.random((8, 1), np.float32)
    )
