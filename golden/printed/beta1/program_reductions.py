import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def program_reductions(values: nt.tensor[[2, 3, 8, 4], np.int32]):
    f4 = nl.arange(4)[None, :]
    group = nl.program_id(0)
    member = nl.program_id(1)
    out = nl.ndarray((2, 3, 8, 11, 4), dtype=np.int32, buffer=nl.shared_hbm)
    x = nl.load(values[group, member, :, :])
    results = nl.zeros((8, 11, 4), dtype=np.int32)
    results[:, 0, :] = nl.all_reduce(x, op=np.add, program_axes=[member])
    results[:, 1, :] = nl.all_reduce(x, op=np.multiply, program_axes=[member])
    results[:, 2, :] = nl.all_reduce(x, op=np.maximum, program_axes=[member])
    results[:, 3, :] = nl.all_reduce(x, op=np.minimum, program_axes=[member])
    results[:, 4, :] = nl.all_reduce(x, op=np.bitwise_and, program_axes=[member])
    results[:, 5, :] = nl.all_reduce(x, op=np.bitwise_or, program_axes=[member])
    results[:, 6, :] = nl.all_reduce(x, op=np.bitwise_xor, program_axes=[member])
    results[:, 7, :] = nl.all_reduce(x, op=np.logical_and, program_axes=[member])
    results[:, 8, :] = nl.all_reduce(x, op=np.logical_or, program_axes=[member])
    results[:, 9, :] = nl.all_reduce(x, op=np.logical_xor, program_axes=[member])
    results[:, 10, :] = nl.all_reduce(x, op=np.add, program_axes=[group, member], parallel_reduce=False, asynchronous=True, mask=f4 < 3)
    nl.iterators.sync_program([0])
    nl.store(out[group, member, :, :, :], value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((2, 3, 8, 4), dtype=np.int32)
    nki.simulate_kernel(nki.jit(program_reductions, platform_target="trn1")[2, 3], values)
