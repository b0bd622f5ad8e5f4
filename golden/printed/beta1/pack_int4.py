import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def pack_int4(weights: nt.tensor[[6, 16], np.float32]):
    weights_tile = nl.load(weights)
    levels = nisa.tensor_scalar(data=weights_tile, op0=nl.multiply, operand0=15.0, dtype=np.uint8)
    left_shift_result = nisa.tensor_scalar(data=levels[:, 1:16:2], op0=nl.left_shift, operand0=4)
    packed = nisa.tensor_tensor(levels[:, 0:15:2], left_shift_result, op=nl.bitwise_or)
    out = nl.ndarray((6, 8), dtype=np.uint8, buffer=nl.shared_hbm)
    nl.store(out, value=packed)
    return out


if __name__ == "__main__":
    weights = np.zeros((6, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(pack_int4, platform_target="trn1"), weights)
