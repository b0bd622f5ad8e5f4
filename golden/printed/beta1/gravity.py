import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def gravity(positions: nt.tensor[[3, 9], np.float32], masses: nt.tensor[[1, 9], np.float32]):
    own = nl.load_transpose2d(positions)
    positions_tile = nl.load(positions[0:1, :])
    subtract_result = nisa.tensor_scalar(data=positions_tile.broadcast_to((9, 9)), op0=nl.subtract, operand0=own[:, 0])
    positions_tile_1 = nl.load(positions[1:2, :])
    subtract_result_1 = nisa.tensor_scalar(data=positions_tile_1.broadcast_to((9, 9)), op0=nl.subtract, operand0=own[:, 1])
    positions_tile_2 = nl.load(positions[2:3, :])
    subtract_result_2 = nisa.tensor_scalar(data=positions_tile_2.broadcast_to((9, 9)), op0=nl.subtract, operand0=own[:, 2])
    multiply_result = nisa.tensor_tensor(subtract_result, subtract_result, op=nl.multiply)
    squared = nisa.tensor_scalar(data=multiply_result, op0=nl.add, operand0=0.1, reverse0=True)
    multiply_result_1 = nisa.tensor_tensor(subtract_result_1, subtract_result_1, op=nl.multiply)
    squared_1 = nisa.tensor_tensor(squared, multiply_result_1, op=nl.add)
    multiply_result_2 = nisa.tensor_tensor(subtract_result_2, subtract_result_2, op=nl.multiply)
    squared_2 = nisa.tensor_tensor(squared_1, multiply_result_2, op=nl.add)
    power_result = nisa.tensor_scalar(data=squared_2, op0=nl.power, operand0=-1.5)
    masses_tile = nl.load(masses)
    pull = nisa.tensor_tensor(power_result, masses_tile.broadcast_to((9, 9)), op=nl.multiply)
    acceleration = nl.ndarray((9, 3), dtype=np.float32)
    multiply_result_3 = nisa.tensor_tensor(subtract_result, pull, op=nl.multiply)
    acceleration[:, 0] = nisa.tensor_reduce(nl.add, data=multiply_result_3, axis=[1])
    multiply_result_4 = nisa.tensor_tensor(subtract_result_1, pull, op=nl.multiply)
    acceleration[:, 1] = nisa.tensor_reduce(nl.add, data=multiply_result_4, axis=[1])
    multiply_result_5 = nisa.tensor_tensor(subtract_result_2, pull, op=nl.multiply)
    acceleration[:, 2] = nisa.tensor_reduce(nl.add, data=multiply_result_5, axis=[1])
    out = nl.ndarray((9, 3), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=acceleration)
    return out


if __name__ == "__main__":
    positions = np.zeros((3, 9), dtype=np.float32)
    masses = np.zeros((1, 9), dtype=np.float32)
    nki.simulate_kernel(nki.jit(gravity, platform_target="trn1"), positions, masses)
