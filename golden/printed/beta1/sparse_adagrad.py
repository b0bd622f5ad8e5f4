import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sparse_adagrad(table: nt.mutable_tensor[[20, 6], np.float32], history: nt.mutable_tensor[[20, 6], np.float32], rows: nt.tensor[[4, 1], np.int32], gradient: nt.tensor[[4, 6], np.float32]):
    f6 = nl.arange(6)[None, :]
    row = nl.load(rows)
    g = nl.load(gradient)
    history_tile = nl.load(history[row, f6])
    multiply_result = nisa.tensor_tensor(g, g, op=nl.multiply)
    squares = nisa.tensor_tensor(history_tile, multiply_result, op=nl.add)
    nl.store(history[row, f6], value=squares)
    table_tile = nl.load(table[row, f6])
    multiply_result_1 = nisa.tensor_scalar(data=g, op0=nl.multiply, operand0=0.1, reverse0=True)
    rsqrt_result = nisa.activation(op=nl.rsqrt, data=squares)
    multiply_result_2 = nisa.tensor_tensor(multiply_result_1, rsqrt_result, op=nl.multiply)
    subtract_result = nisa.tensor_tensor(table_tile, multiply_result_2, op=nl.subtract)
    nl.store(table[row, f6], value=subtract_result)
    return table, history


if __name__ == "__main__":
    table = np.zeros((20, 6), dtype=np.float32)
    history = np.zeros((20, 6), dtype=np.float32)
    rows = np.zeros((4, 1), dtype=np.int32)
    gradient = np.zeros((4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(sparse_adagrad, platform_target="trn1"), table, history, rows, gradient)
