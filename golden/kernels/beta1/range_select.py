"""Keeping a window of each row, with every comparison, and a maximum over two halves of a row."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

COMPARISONS = (np.equal, np.less, np.less_equal, np.greater, np.greater_equal)
LOWEST = np.finfo(np.float32).min


@nki.jit(platform_target="trn2")
def range_select(values, limits):
    x, limit = nl.load(values), nl.load(limits)
    i_f = nl.arange(16)[None, :]
    results = nl.zeros((8, len(COMPARISONS) + 3, 16), np.float32)
    largest = nl.ndarray((8, 2), np.float32)
    for at, op in enumerate(COMPARISONS):
        results[:, at] = nisa.range_select(
            on_true_tile=x, comp_op0=op, comp_op1=op, bound0=limit[:, 0], bound1=limit[:, 0]
        )
    window = {"comp_op0": np.greater_equal, "comp_op1": np.less, "bound0": limit[:, 0], "bound1": limit[:, 1]}
    results[:, -3] = nisa.range_select(
        on_true_tile=x, **window, reduce_cmd=nisa.reduce_cmd.reset_reduce, reduce_res=largest[:, 0]
    )
    results[:, -2] = nisa.range_select(
        on_true_tile=x, **window, on_false_value=-1.0, reduce_cmd=nisa.reduce_cmd.reset, mask=i_f < 10
    )
    for half in nl.sequential_range(2):
        results[:, -1, nl.ds(8 * half, 8)] = nisa.range_select(
            on_true_tile=x[:, nl.ds(8 * half, 8)],
            **window,
            range_start=8 * half,
            reduce_cmd=nisa.reduce_cmd.reduce,
            reduce_res=largest[:, 1],
        )
    results_out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(results_out, results)
    largest_out = nl.ndarray(largest.shape, largest.dtype, buffer=nl.shared_hbm)
    nl.store(largest_out, largest)
    return results_out, largest_out


def reference(values, limits):
    index, low, high = np.arange(16), limits[:, :1], limits[:, 1:]
    inside = (low <= index) & (index < high)
    window = np.where(inside, values, LOWEST)
    compared = [np.where(op(index, low), values, LOWEST) for op in COMPARISONS]
    results = np.stack([*compared, window, np.where(inside, values, -1) * (index < 10), window], axis=1)
    return results, np.column_stack([window.max(axis=1)] * 2)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    range_select(random.random((8, 16), np.float32), random.integers((0, 9), (8, 17), (8, 2)).astype(np.float32))
