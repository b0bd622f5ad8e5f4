import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim

WEIGHTS_VALUES = np.array([[0.1, -0.0, 1e-45, float("inf")]], dtype=np.float32)


@trace
def weigh(x: nt.tensor[[4, 4], np.float32]):
    weighted = nl.ndarray((4, 4), dtype=np.float32, buffer=nl.shared_hbm)
    weights = nl.shared_constant(WEIGHTS_VALUES, dtype=np.float32)
    identity = nl.shared_identity_matrix(4, dtype=np.float32)
    x_tile = nl.load(x)
    weights_tile = nl.load(weights)
    multiply_result = nisa.tensor_tensor(x_tile, weights_tile.broadcast_to((4, 4)), op=nl.multiply)
    identity_tile = nl.load(identity)
    product = nisa.tensor_tensor(multiply_result, identity_tile, op=nl.add)
    maximum_result = nisa.tensor_scalar(data=product, op0=nl.maximum, operand0=-float("inf"))
    bounded = nisa.tensor_scalar(data=maximum_result, op0=nl.minimum, operand0=2.5)
    nl.store(weighted, value=bounded)
    return weighted, "weighted"


if __name__ == "__main__":
    x = np.zeros((4, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(weigh, platform_target="trn1"), x)
