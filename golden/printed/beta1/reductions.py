import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def reductions(values: nt.tensor[[8, 2, 3], np.int32]):
    p8_3d = nl.arange(8)[:, None, None]
    y3_3d = nl.arange(3)[None, None, :]
    x = nl.load(values)
    results = nl.zeros((8, 13, 2), dtype=np.int32)
    results[:, 0, :] = nisa.tensor_reduce(nl.add, data=x, axis=[2])
    results[:, 1, :] = nisa.tensor_reduce(nl.multiply, data=x, axis=[2])
    results[:, 2, :] = nisa.tensor_reduce(nl.maximum, data=x, axis=[2])
    results[:, 3, :] = nisa.tensor_reduce(nl.minimum, data=x, axis=[2])
    results[:, 4, :] = nisa.tensor_reduce(nl.bitwise_and, data=x, axis=[2])
    results[:, 5, :] = nisa.tensor_reduce(nl.bitwise_or, data=x, axis=[2])
    results[:, 6, :] = nisa.tensor_reduce(nl.bitwise_xor, data=x, axis=[2])
    results[:, 7, :] = nisa.tensor_reduce(nl.logical_and, data=x, axis=[2])
    results[:, 8, :] = nisa.tensor_reduce(nl.logical_or, data=x, axis=[2])
    results[:, 9, :] = nisa.tensor_reduce(nl.logical_xor, data=x, axis=[2])
    results[:, 10, :] = nisa.tensor_reduce(nl.subtract, data=x, axis=[2])
    results[:, 11, 0] = nisa.tensor_reduce(nl.maximum, data=x, axis=[1, 2], negate=True, keepdims=True)
    results[:, 12, :] = nisa.tensor_reduce(nl.add, data=x, axis=[2], mask=y3_3d < 2)
    row = nl.ndarray((1, 6, 2, 3), dtype=np.int32)
    row[:, 0, :, :] = nisa.tensor_partition_reduce(nl.add, data=x)
    row[:, 1, :, :] = nisa.tensor_partition_reduce(nl.maximum, data=x)
    row[:, 2, :, :] = nisa.tensor_partition_reduce(nl.bitwise_and, data=x)
    row[:, 3, :, :] = nisa.tensor_partition_reduce(nl.bitwise_or, data=x)
    row[:, 4, :, :] = nisa.tensor_partition_reduce(nl.bitwise_xor, data=x)
    row[:, 5, :, :] = nisa.tensor_partition_reduce(nl.add, data=x, mask=p8_3d < 5)
    results_out = nl.ndarray((8, 13, 2), dtype=np.int32, buffer=nl.shared_hbm)
    nl.store(results_out, value=results)
    row_out = nl.ndarray((1, 6, 2, 3), dtype=np.int32, buffer=nl.shared_hbm)
    nl.store(row_out, value=row)
    return results_out, row_out


if __name__ == "__main__":
    values = np.zeros((8, 2, 3), dtype=np.int32)
    nki.simulate_kernel(nki.jit(reductions, platform_target="trn1"), values)
