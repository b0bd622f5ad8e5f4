import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def range_select(values: nt.tensor[[8, 16], np.float32], limits: nt.tensor[[8, 2], np.float32]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(values)
    limit = nl.load(limits)
    results = nl.zeros((8, 8, 16), dtype=np.float32)
    largest = nl.ndarray((8, 2), dtype=np.float32)
    results[:, 0, :] = nisa.range_select(on_true_tile=x, comp_op0=np.equal, comp_op1=np.equal, bound0=limit[:, 0], bound1=limit[:, 0])
    results[:, 1, :] = nisa.range_select(on_true_tile=x, comp_op0=np.less, comp_op1=np.less, bound0=limit[:, 0], bound1=limit[:, 0])
    results[:, 2, :] = nisa.range_select(on_true_tile=x, comp_op0=np.less_equal, comp_op1=np.less_equal, bound0=limit[:, 0], bound1=limit[:, 0])
    results[:, 3, :] = nisa.range_select(on_true_tile=x, comp_op0=np.greater, comp_op1=np.greater, bound0=limit[:, 0], bound1=limit[:, 0])
    results[:, 4, :] = nisa.range_select(on_true_tile=x, comp_op0=np.greater_equal, comp_op1=np.greater_equal, bound0=limit[:, 0], bound1=limit[:, 0])
    results[:, 5, :] = nisa.range_select(on_true_tile=x, comp_op0=np.greater_equal, comp_op1=np.less, bound0=limit[:, 0], bound1=limit[:, 1], reduce_cmd=nisa.reduce_cmd.reset_reduce, reduce_res=largest[:, 0])
    results[:, 6, :] = nisa.range_select(on_true_tile=x, comp_op0=np.greater_equal, comp_op1=np.less, bound0=limit[:, 0], bound1=limit[:, 1], reduce_cmd=nisa.reduce_cmd.reset, on_false_value=-1.0, mask=f16 < 10)
    for half in nl.sequential_range(2):
        results[:, 7, nl.ds(8 * half, 8)] = nisa.range_select(on_true_tile=x[:, nl.ds(8 * half, 8)], comp_op0=np.greater_equal, comp_op1=np.less, bound0=limit[:, 0], bound1=limit[:, 1], reduce_cmd=nisa.reduce_cmd.reduce, reduce_res=largest[:, 1], range_start=8 * half)
    results_out = nl.ndarray((8, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(results_out, value=results)
    largest_out = nl.ndarray((8, 2), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(largest_out, value=largest)
    return results_out, largest_out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    limits = np.zeros((8, 2), dtype=np.float32)
    nki.simulate_kernel(nki.jit(range_select, platform_target="trn2"), values, limits)
