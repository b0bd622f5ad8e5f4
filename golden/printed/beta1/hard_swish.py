import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def hard_swish(x: nt.tensor[[296], np.float32]):
    p16 = nl.arange(16)[:, None]
    out = nl.ndarray((296,), dtype=np.float32, buffer=nl.shared_hbm)
    for block in nl.affine_range(3):
        tile = nl.load(x.reshape((37, 8))[nl.ds(16 * block, 16), :], mask=16 * block + p16 < 37)
        ramp = nisa.tensor_scalar(data=tile, op0=nl.add, operand0=3.0, op1=nl.maximum, operand1=0.0, mask=16 * block + p16 < 37)
        gate = nisa.tensor_scalar(data=ramp, op0=nl.minimum, operand0=6.0, op1=nl.multiply, operand1=0.16666666666666666, mask=16 * block + p16 < 37)
        multiply_result = nisa.tensor_tensor(tile, gate, op=nl.multiply, mask=16 * block + p16 < 37)
        nl.store(out.reshape((37, 8))[nl.ds(16 * block, 16), :], value=multiply_result, mask=16 * block + p16 < 37)
    return out


if __name__ == "__main__":
    x = np.zeros((296,), dtype=np.float32)
    nki.simulate_kernel(nki.jit(hard_swish, platform_target="trn1"), x)
