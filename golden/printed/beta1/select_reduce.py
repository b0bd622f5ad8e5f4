import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def select_reduce(values: nt.tensor[[8, 16], np.float32], flags: nt.tensor[[8, 16], np.uint8], columns: nt.tensor[[8, 1], np.float32]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(values)
    flag = nl.load(flags)
    column = nl.load(columns)
    results = nl.zeros((8, 4, 16), dtype=np.float32)
    largest = nl.ndarray((8, 2), dtype=np.float32)
    nisa.select_reduce(dst=results[:, 0, :], predicate=flag, on_true=x, on_false=9.0, reduce_cmd=nisa.reduce_cmd.reset)
    nisa.select_reduce(dst=results[:, 1, :], predicate=flag, on_true=x, on_false=column, reduce_res=largest[:, 0], reduce_cmd=nisa.reduce_cmd.reduce)
    nisa.select_reduce(dst=results[:, 2, :], predicate=flag, on_true=x, on_false=-9.0, reduce_res=largest[:, 1], reduce_cmd=nisa.reduce_cmd.reset_reduce, reverse_pred=True)
    nisa.select_reduce(dst=results[:, 3, :], predicate=flag, on_true=x, on_false=1.0, mask=f16 < 10)
    results_out = nl.ndarray((8, 4, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(results_out, value=results)
    largest_out = nl.ndarray((8, 2), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(largest_out, value=largest)
    return results_out, largest_out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    flags = np.zeros((8, 16), dtype=np.uint8)
    columns = np.zeros((8, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(select_reduce, platform_target="trn1"), values, flags, columns)
