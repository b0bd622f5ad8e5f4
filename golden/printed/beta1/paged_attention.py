import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def paged_attention(query: nt.tensor[[1, 1, 6], np.float32], keys: nt.tensor[[9, 4, 6], np.float32], values: nt.tensor[[9, 4, 6], np.float32], pages: nt.tensor[[3, 1, 1], np.int32]):
    x4_3d = nl.arange(4)[None, :, None]
    y6_3d = nl.arange(6)[None, None, :]
    q = nl.load(query)
    page = nl.load(pages)
    k = nl.load(keys[page[:, 0, 0], x4_3d, y6_3d])
    v = nl.load(values[page[:, 0, 0], x4_3d, y6_3d])
    multiply_result = nisa.tensor_tensor(k, q.broadcast_to((3, 4, 6)), op=nl.multiply)
    add_result = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[2], keepdims=True)
    powers = nisa.activation(op=nl.exp, data=add_result)
    multiply_result_1 = nisa.tensor_tensor(v, powers.broadcast_to((3, 4, 6)), op=nl.multiply)
    weighted = nisa.tensor_partition_reduce(nl.add, data=multiply_result_1)
    add_result_1 = nisa.tensor_partition_reduce(nl.add, data=powers)
    weight = nisa.tensor_reduce(nl.add, data=add_result_1, axis=[1, 2])
    attended = nl.zeros((1, 6), dtype=np.float32)
    for position in nl.sequential_range(4):
        divide_result = nl.divide(weighted[:, position, :], weight, dtype=np.float32)
        attended[...] = nisa.tensor_tensor(attended, divide_result, op=nl.add)
    out = nl.ndarray((1, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=attended)
    return out


if __name__ == "__main__":
    query = np.zeros((1, 1, 6), dtype=np.float32)
    keys = np.zeros((9, 4, 6), dtype=np.float32)
    values = np.zeros((9, 4, 6), dtype=np.float32)
    pages = np.zeros((3, 1, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(paged_attention, platform_target="trn1"), query, keys, values, pages)
