import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def loop_reductions(values: nt.tensor[[3, 8, 4], np.int32]):
    results = nl.ndarray((8, 11, 4), dtype=np.int32)
    for k in nl.affine_range(3):
        x = nl.load(values[k, :, :])
        results[:, 0, :] = nl.loop_reduce(x, op=np.add, loop_indices=[k])
        results[:, 1, :] = nl.loop_reduce(x, op=np.multiply, loop_indices=[k])
        results[:, 2, :] = nl.loop_reduce(x, op=np.maximum, loop_indices=[k])
        results[:, 3, :] = nl.loop_reduce(x, op=np.minimum, loop_indices=[k])
        results[:, 4, :] = nl.loop_reduce(x, op=np.bitwise_and, loop_indices=[k])
        results[:, 5, :] = nl.loop_reduce(x, op=np.bitwise_or, loop_indices=[k])
        results[:, 6, :] = nl.loop_reduce(x, op=np.bitwise_xor, loop_indices=[k])
        results[:, 7, :] = nl.loop_reduce(x, op=np.logical_and, loop_indices=[k])
        results[:, 8, :] = nl.loop_reduce(x, op=np.logical_or, loop_indices=[k])
        results[:, 9, :] = nl.loop_reduce(x, op=np.logical_xor, loop_indices=[k])
        results[:, 10, :] = nl.loop_reduce(x, op=np.add, loop_indices=[k], mask=k < 2)
    out = nl.ndarray((8, 11, 4), dtype=np.int32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((3, 8, 4), dtype=np.int32)
    nki.simulate_kernel(nki.jit(loop_reductions, platform_target="trn1"), values)
