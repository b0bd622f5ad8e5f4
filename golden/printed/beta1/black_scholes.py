import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def black_scholes(spot: nt.tensor[[4, 6], np.float32], years: nt.tensor[[4, 6], np.float32]):
    price = nl.load(spot)
    years_tile = nl.load(years)
    sqrt_result = nisa.activation(op=nl.sqrt, data=years_tile)
    spread = nisa.tensor_scalar(data=sqrt_result, op0=nl.multiply, operand0=0.3, reverse0=True)
    log_result = nisa.activation(op=nl.log, data=price)
    divide_result = nl.divide(log_result, spread, dtype=np.float32)
    multiply_result = nisa.tensor_scalar(data=spread, op0=nl.multiply, operand0=0.5, reverse0=True)
    upper = nisa.tensor_tensor(divide_result, multiply_result, op=nl.add)
    erf_result = nisa.activation(op=nl.erf, data=upper, scale=0.7071067811865476)
    multiply_result_1 = nisa.tensor_scalar(data=erf_result, op0=nl.multiply, operand0=0.5, reverse0=True)
    add_result = nisa.tensor_scalar(data=multiply_result_1, op0=nl.add, operand0=0.5, reverse0=True)
    multiply_result_2 = nisa.tensor_tensor(price, add_result, op=nl.multiply)
    subtract_result = nisa.tensor_tensor(upper, spread, op=nl.subtract)
    erf_result_1 = nisa.activation(op=nl.erf, data=subtract_result, scale=0.7071067811865476)
    multiply_result_3 = nisa.tensor_scalar(data=erf_result_1, op0=nl.multiply, operand0=0.5, reverse0=True)
    add_result_1 = nisa.tensor_scalar(data=multiply_result_3, op0=nl.add, operand0=0.5, reverse0=True)
    value = nisa.tensor_tensor(multiply_result_2, add_result_1, op=nl.subtract)
    out = nl.ndarray((4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=value)
    return out


if __name__ == "__main__":
    spot = np.zeros((4, 6), dtype=np.float32)
    years = np.zeros((4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(black_scholes, platform_target="trn1"), spot, years)
