import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def nesterov(weights: nt.mutable_tensor[[32, 6], np.float32], velocity: nt.mutable_tensor[[32, 6], np.float32], gradient: nt.tensor[[32, 6], np.float32]):
    pid0 = nl.program_id(0)
    g = nl.load(gradient[nl.ds(8 * pid0, 8), :])
    velocity_tile = nl.load(velocity[nl.ds(8 * pid0, 8), :])
    multiply_result = nisa.tensor_scalar(data=velocity_tile, op0=nl.multiply, operand0=0.9, reverse0=True)
    faster = nisa.tensor_tensor(multiply_result, g, op=nl.add)
    nl.store(velocity[nl.ds(8 * pid0, 8), :], value=faster)
    weights_tile = nl.load(weights[nl.ds(8 * pid0, 8), :])
    multiply_result_1 = nisa.tensor_scalar(data=faster, op0=nl.multiply, operand0=0.9, reverse0=True)
    add_result = nisa.tensor_tensor(g, multiply_result_1, op=nl.add)
    multiply_result_2 = nisa.tensor_scalar(data=add_result, op0=nl.multiply, operand0=0.1, reverse0=True)
    subtract_result = nisa.tensor_tensor(weights_tile, multiply_result_2, op=nl.subtract)
    nl.store(weights[nl.ds(8 * pid0, 8), :], value=subtract_result)
    return weights, velocity


if __name__ == "__main__":
    weights = np.zeros((32, 6), dtype=np.float32)
    velocity = np.zeros((32, 6), dtype=np.float32)
    gradient = np.zeros((32, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(nesterov, platform_target="trn1")[4], weights, velocity, gradient)
