import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def kronecker(left: nt.tensor[[4, 3], np.float32], right: nt.tensor[[2, 5], np.float32]):
    p4 = nl.arange(4)[:, None]
    f5 = nl.arange(5)[None, :]
    out = nl.ndarray((8, 15), dtype=np.float32, buffer=nl.shared_hbm)
    a = nl.load(left)
    for i in nl.affine_range(2):
        right_tile = nl.load(right[nl.ds(i, 1), :])
        for j in nl.affine_range(3):
            multiply_result = nisa.tensor_scalar(data=right_tile.broadcast_to((4, 5)), op0=nl.multiply, operand0=a[:, j])
            nl.store(out[i + 2 * p4, 5 * j + f5], value=multiply_result)
    return out


if __name__ == "__main__":
    left = np.zeros((4, 3), dtype=np.float32)
    right = np.zeros((2, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(kronecker, platform_target="trn1"), left, right)
