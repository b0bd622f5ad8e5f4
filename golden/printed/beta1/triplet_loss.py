import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def triplet_loss(triplets: nt.tensor[[3, 16, 6], np.float32]):
    triplets_tile = nl.load(triplets[0, :, :])
    triplets_tile_1 = nl.load(triplets[1, :, :])
    triplets_tile_2 = nl.load(triplets[2, :, :])
    subtract_result = nisa.tensor_tensor(triplets_tile, triplets_tile_1, op=nl.subtract)
    square_result = nisa.activation(op=nl.square, data=subtract_result)
    add_result = nisa.tensor_reduce(nl.add, data=square_result, axis=[1], keepdims=True)
    sqrt_result = nisa.activation(op=nl.sqrt, data=add_result)
    subtract_result_1 = nisa.tensor_tensor(triplets_tile, triplets_tile_2, op=nl.subtract)
    square_result_1 = nisa.activation(op=nl.square, data=subtract_result_1)
    add_result_1 = nisa.tensor_reduce(nl.add, data=square_result_1, axis=[1], keepdims=True)
    sqrt_result_1 = nisa.activation(op=nl.sqrt, data=add_result_1)
    subtract_result_2 = nisa.tensor_tensor(sqrt_result, sqrt_result_1, op=nl.subtract)
    add_result_2 = nisa.tensor_scalar(data=subtract_result_2, op0=nl.add, operand0=1.0)
    loss = nisa.activation(op=nl.relu, data=add_result_2)
    out = nl.ndarray((16, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=loss)
    return out


if __name__ == "__main__":
    triplets = np.zeros((3, 16, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(triplet_loss, platform_target="trn1"), triplets)
