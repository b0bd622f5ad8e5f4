import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def chebyshev_series(x: nt.tensor[[4, 10], np.float32]):
    tile = nl.load(x)
    newer = nl.zeros((4, 10), dtype=np.float32)
    older = nl.zeros((4, 10), dtype=np.float32)
    multiply_result = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=2.0, reverse0=True)
    multiply_result_1 = nisa.tensor_tensor(multiply_result, newer, op=nl.multiply)
    subtract_result = nisa.tensor_tensor(multiply_result_1, older, op=nl.subtract)
    newer_1 = nisa.tensor_scalar(data=subtract_result, op0=nl.add, operand0=-0.1)
    multiply_result_2 = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=2.0, reverse0=True)
    multiply_result_3 = nisa.tensor_tensor(multiply_result_2, newer_1, op=nl.multiply)
    subtract_result_1 = nisa.tensor_tensor(multiply_result_3, newer, op=nl.subtract)
    newer_2 = nisa.tensor_scalar(data=subtract_result_1, op0=nl.add, operand0=0.3)
    multiply_result_4 = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=2.0, reverse0=True)
    multiply_result_5 = nisa.tensor_tensor(multiply_result_4, newer_2, op=nl.multiply)
    subtract_result_2 = nisa.tensor_tensor(multiply_result_5, newer_1, op=nl.subtract)
    newer_3 = nisa.tensor_scalar(data=subtract_result_2, op0=nl.add, operand0=0.75)
    multiply_result_6 = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=2.0, reverse0=True)
    multiply_result_7 = nisa.tensor_tensor(multiply_result_6, newer_3, op=nl.multiply)
    subtract_result_3 = nisa.tensor_tensor(multiply_result_7, newer_2, op=nl.subtract)
    newer_4 = nisa.tensor_scalar(data=subtract_result_3, op0=nl.add, operand0=-1.25)
    multiply_result_8 = nisa.tensor_tensor(tile, newer_4, op=nl.multiply)
    subtract_result_4 = nisa.tensor_tensor(multiply_result_8, newer_3, op=nl.subtract)
    value = nisa.tensor_scalar(data=subtract_result_4, op0=nl.add, operand0=0.5)
    out = nl.ndarray((4, 10), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=value)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(chebyshev_series, platform_target="trn1"), x)
