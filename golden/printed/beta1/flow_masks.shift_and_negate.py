import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def shift_and_negate(x: nt.tensor[[19, 12], np.float32]):
    p8 = nl.arange(8)[:, None]
    f12 = nl.arange(12)[None, :]
    shifted = nl.ndarray((19, 12), dtype=np.float32, buffer=nl.shared_hbm)
    for i in nl.affine_range(3):
        tile = nl.zeros((8, 12), dtype=np.float32)
        tile[...] = nl.load(x[nl.ds(8 * i, 8), nl.ds(-2, 12)], mask=(8 * i + p8 < 19) & (f12 >= 2))
        tile[...] = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=-1, mask=(f12 >= 8 * i + p8 + 1) | (f12 == 3))
        nl.store(shifted[nl.ds(8 * i, 8), :], value=tile, mask=8 * i + p8 < 19)
    return shifted


if __name__ == "__main__":
    x = np.zeros((19, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(shift_and_negate, platform_target="trn1"), x)
