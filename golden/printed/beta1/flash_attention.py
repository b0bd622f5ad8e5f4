import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def flash_attention(q: nt.tensor[[8, 12], np.float32], k: nt.tensor[[8, 48], np.float32], v: nt.tensor[[48, 8], np.float32]):
    queries = nl.load(q)
    tile = nl.full((12, 1), -1e30, dtype=np.float32)
    tile_1 = nl.zeros((12, 1), dtype=np.float32)
    mixed = nl.zeros((12, 8), dtype=np.float32)
    for block in nl.sequential_range(3):
        k_tile = nl.load(k[:, nl.ds(16 * block, 16)])
        scores = nisa.nc_matmul(queries, k_tile)
        maximum_result = nisa.tensor_reduce(nl.maximum, data=scores, axis=[1], keepdims=True)
        higher = nisa.tensor_tensor(tile, maximum_result, op=nl.maximum)
        subtract_result = nisa.tensor_tensor(tile, higher, op=nl.subtract)
        decay = nisa.activation(op=nl.exp, data=subtract_result)
        subtract_result_1 = nisa.tensor_scalar(data=scores, op0=nl.subtract, operand0=higher)
        powers = nisa.activation(op=nl.exp, data=subtract_result_1)
        multiply_result = nisa.tensor_tensor(tile_1, decay, op=nl.multiply)
        add_result = nisa.tensor_reduce(nl.add, data=powers, axis=[1], keepdims=True)
        tile_1[...] = nisa.tensor_tensor(multiply_result, add_result, op=nl.add)
        multiply_result_1 = nisa.tensor_scalar(data=mixed, op0=nl.multiply, operand0=decay)
        v_tile = nl.load(v[nl.ds(16 * block, 16), :])
        transposed = nisa.nc_transpose(powers)
        matmul_result = nisa.nc_matmul(transposed, v_tile)
        mixed[...] = nisa.tensor_tensor(multiply_result_1, matmul_result, op=nl.add)
        tile[...] = nl.copy(higher)
    attended = nl.divide(mixed, tile_1, dtype=np.float32)
    out = nl.ndarray((12, 8), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=attended)
    return out


if __name__ == "__main__":
    q = np.zeros((8, 12), dtype=np.float32)
    k = np.zeros((8, 48), dtype=np.float32)
    v = np.zeros((48, 8), dtype=np.float32)
    nki.simulate_kernel(nki.jit(flash_attention, platform_target="trn1"), q, k, v)
