import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def activation_accumulators(values: nt.tensor[[8, 16], np.float32], columns: nt.tensor[[8, 2], np.float32]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(values)
    column = nl.load(columns)
    results = nl.ndarray((8, 23), dtype=np.float32)
    copy_result = nisa.activation(op=nl.copy, data=x, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset)
    square_result = nisa.activation(op=nl.square, data=x, bias=1.0, scale=0.5, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reduce)
    results[:, 0:16] = nisa.activation(op=nl.exp, data=x, bias=column[:, 1], scale=column[:, 0], reduce_op=nl.add, reduce_res=results[:, 16], reduce_cmd=nisa.reduce_cmd.reduce)
    relu_result = nisa.activation_reduce(op=nl.relu, data=x, reduce_op=nl.add, reduce_res=results[:, 17], dtype=nl.bfloat16, mask=f16 < 10)
    tanh_result = nisa.activation_reduce(op=nl.tanh, data=x, reduce_op=nl.add, reduce_res=results[:, 18])
    tanh_result_1 = nisa.activation_reduce(op=nl.tanh, data=x, reduce_op=nl.subtract, reduce_res=results[:, 19])
    tanh_result_2 = nisa.activation_reduce(op=nl.tanh, data=x, reduce_op=nl.multiply, reduce_res=results[:, 20])
    tanh_result_3 = nisa.activation_reduce(op=nl.tanh, data=x, reduce_op=nl.maximum, reduce_res=results[:, 21])
    tanh_result_4 = nisa.activation_reduce(op=nl.tanh, data=x, reduce_op=nl.minimum, reduce_res=results[:, 22])
    out = nl.ndarray((8, 23), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    columns = np.zeros((8, 2), dtype=np.float32)
    nki.simulate_kernel(nki.jit(activation_accumulators, platform_target="trn1"), values, columns)
