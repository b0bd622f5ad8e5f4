import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def clip_gradients(gradients_0: nt.tensor[[8, 4], np.float32], gradients_1: nt.tensor[[3, 10], np.float32], gradients_2: nt.tensor[[16, 2], np.float32]):
    gradients_0_tile = nl.load(gradients_0)
    gradients_1_tile = nl.load(gradients_1)
    gradients_2_tile = nl.load(gradients_2)
    energy = nl.zeros((1, 1), dtype=np.float32)
    multiply_result = nisa.tensor_tensor(gradients_0_tile, gradients_0_tile, op=nl.multiply)
    add_result = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[1], keepdims=True)
    add_result_1 = nisa.tensor_partition_reduce(nl.add, data=add_result)
    energy[...] = nisa.tensor_tensor(energy, add_result_1, op=nl.add)
    multiply_result_1 = nisa.tensor_tensor(gradients_1_tile, gradients_1_tile, op=nl.multiply)
    add_result_2 = nisa.tensor_reduce(nl.add, data=multiply_result_1, axis=[1], keepdims=True)
    add_result_3 = nisa.tensor_partition_reduce(nl.add, data=add_result_2)
    energy[...] = nisa.tensor_tensor(energy, add_result_3, op=nl.add)
    multiply_result_2 = nisa.tensor_tensor(gradients_2_tile, gradients_2_tile, op=nl.multiply)
    add_result_4 = nisa.tensor_reduce(nl.add, data=multiply_result_2, axis=[1], keepdims=True)
    add_result_5 = nisa.tensor_partition_reduce(nl.add, data=add_result_4)
    energy[...] = nisa.tensor_tensor(energy, add_result_5, op=nl.add)
    rsqrt_result = nisa.activation(op=nl.rsqrt, data=energy)
    multiply_result_3 = nisa.tensor_scalar(data=rsqrt_result, op0=nl.multiply, operand0=2.0, reverse0=True)
    factor = nisa.tensor_scalar(data=multiply_result_3, op0=nl.minimum, operand0=1.0)
    tile = nl.ndarray((8, 4), dtype=np.float32, buffer=nl.shared_hbm)
    tile_1 = nl.ndarray((3, 10), dtype=np.float32, buffer=nl.shared_hbm)
    tile_2 = nl.ndarray((16, 2), dtype=np.float32, buffer=nl.shared_hbm)
    multiply_result_4 = nisa.tensor_scalar(data=gradients_0_tile, op0=nl.multiply, operand0=factor.broadcast_to((8, 1)))
    nl.store(tile, value=multiply_result_4)
    multiply_result_5 = nisa.tensor_scalar(data=gradients_1_tile, op0=nl.multiply, operand0=factor.broadcast_to((3, 1)))
    nl.store(tile_1, value=multiply_result_5)
    multiply_result_6 = nisa.tensor_scalar(data=gradients_2_tile, op0=nl.multiply, operand0=factor.broadcast_to((16, 1)))
    nl.store(tile_2, value=multiply_result_6)
    return [tile, tile_1, tile_2]


if __name__ == "__main__":
    gradients_0 = np.zeros((8, 4), dtype=np.float32)
    gradients_1 = np.zeros((3, 10), dtype=np.float32)
    gradients_2 = np.zeros((16, 2), dtype=np.float32)
    nki.simulate_kernel(nki.jit(clip_gradients, platform_target="trn1"), gradients_0, gradients_1, gradients_2)
