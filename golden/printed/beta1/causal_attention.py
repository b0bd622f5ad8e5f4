import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def causal_attention(queries: nt.tensor[[2, 48, 16], nl.bfloat16], keys: nt.tensor[[2, 48, 16], nl.bfloat16], values: nt.tensor[[2, 48, 16], nl.bfloat16]):
    p48 = nl.arange(48)[:, None]
    f48 = nl.arange(48)[None, :]
    head = nl.program_id(0)
    out = nl.ndarray((2, 48, 16), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    q_t = nl.load_transpose2d(queries[head, :, :])
    k_t = nl.load_transpose2d(keys[head, :, :])
    v = nl.load(values[head, :, :])
    scores = nisa.nc_matmul(q_t, k_t)
    scaled = nisa.tensor_scalar(data=scores, op0=nl.multiply, operand0=0.25)
    visible = nisa.affine_select(pred=p48 >= f48, on_true_tile=scaled, on_false_value=nl.fp32.min)
    weights_max = nisa.tensor_reduce(nl.maximum, data=visible, axis=[1], keepdims=True)
    weights_shifted = nisa.tensor_scalar(data=visible, op0=nl.subtract, operand0=weights_max)
    weights_exp = nisa.activation(op=nl.exp, data=weights_shifted)
    weights_sum = nisa.tensor_reduce(nl.add, data=weights_exp, axis=[1], keepdims=True)
    weights_scale = nisa.reciprocal(data=weights_sum)
    weights = nisa.tensor_scalar(data=weights_exp, op0=nl.multiply, operand0=weights_scale, dtype=nl.bfloat16)
    transposed = nisa.nc_transpose(weights)
    transposed_sbuf = nl.copy(transposed)
    matmul_result = nisa.nc_matmul(transposed_sbuf, v)
    matmul_result_sbuf = nl.copy(matmul_result)
    nl.store(out[head, :, :], value=matmul_result_sbuf)
    return out


if __name__ == "__main__":
    queries = np.zeros((2, 48, 16), dtype=nl.bfloat16)
    keys = np.zeros((2, 48, 16), dtype=nl.bfloat16)
    values = np.zeros((2, 48, 16), dtype=nl.bfloat16)
    nki.simulate_kernel(nki.jit(causal_attention, platform_target="trn1")[2], queries, keys, values)
