import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def grouped_query_attention(q: nt.tensor[[6, 4, 5], np.float32], k: nt.tensor[[2, 4, 9], np.float32], v: nt.tensor[[2, 9, 4], np.float32]):
    head = nl.program_id(0)
    q_tile = nl.load(q[head, :, :])
    k_tile = nl.load(k[head // 3, :, :])
    matmul_result = nisa.nc_matmul(q_tile, k_tile)
    weights_max = nisa.tensor_reduce(nl.maximum, data=matmul_result, axis=[1], keepdims=True)
    weights_shifted = nisa.tensor_scalar(data=matmul_result, op0=nl.subtract, operand0=weights_max)
    weights_exp = nisa.activation(op=nl.exp, data=weights_shifted)
    weights_sum = nisa.tensor_reduce(nl.add, data=weights_exp, axis=[1], keepdims=True)
    weights_scale = nisa.reciprocal(data=weights_sum)
    weights = nisa.tensor_scalar(data=weights_exp, op0=nl.multiply, operand0=weights_scale)
    out = nl.ndarray((6, 5, 4), dtype=np.float32, buffer=nl.shared_hbm)
    v_tile = nl.load(v[head // 3, :, :])
    transposed = nisa.nc_transpose(weights)
    matmul_result_1 = nisa.nc_matmul(transposed, v_tile)
    matmul_result_sbuf = nl.copy(matmul_result_1)
    nl.store(out[head, :, :], value=matmul_result_sbuf)
    return out


if __name__ == "__main__":
    q = np.zeros((6, 4, 5), dtype=np.float32)
    k = np.zeros((2, 4, 9), dtype=np.float32)
    v = np.zeros((2, 9, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(grouped_query_attention, platform_target="trn1")[6], q, k, v)
