import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def table_interpolation(x: nt.tensor[[4, 12], np.float32], table: nt.tensor[[4, 9], np.float32]):
    x_tile = nl.load(x)
    scaled = nisa.tensor_scalar(data=x_tile, op0=nl.multiply, operand0=8.0)
    knots = nl.load(table)
    whole = nl.floor(scaled)
    copy_result = nl.copy(whole, dtype=np.uint32)
    left = nl.gather_flattened(data=knots, indices=copy_result)
    add_result = nisa.tensor_scalar(data=whole, op0=nl.add, operand0=1.0, dtype=np.uint32)
    right = nl.gather_flattened(data=knots, indices=add_result)
    subtract_result = nisa.tensor_tensor(right, left, op=nl.subtract)
    subtract_result_1 = nisa.tensor_tensor(scaled, whole, op=nl.subtract)
    multiply_result = nisa.tensor_tensor(subtract_result, subtract_result_1, op=nl.multiply)
    value = nisa.tensor_tensor(left, multiply_result, op=nl.add)
    out = nl.ndarray((4, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=value)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 12), dtype=np.float32)
    table = np.zeros((4, 9), dtype=np.float32)
    nki.simulate_kernel(nki.jit(table_interpolation, platform_target="trn1"), x, table)
