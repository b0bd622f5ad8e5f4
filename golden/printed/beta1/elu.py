import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def elu(x: nt.tensor[[8, 20], np.float32]):
    tile = nl.load(x)
    greater_result = nisa.tensor_scalar(data=tile, op0=np.greater, operand0=0.0, dtype=np.bool_)
    exp_result = nisa.activation(op=nl.exp, data=tile)
    subtract_result = nisa.tensor_scalar(data=exp_result, op0=nl.subtract, operand0=1.0)
    multiply_result = nisa.tensor_scalar(data=subtract_result, op0=nl.multiply, operand0=1.5, reverse0=True)
    activated = nl.where(greater_result, tile, multiply_result)
    out = nl.ndarray((8, 20), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=activated)
    return out


if __name__ == "__main__":
    x = np.zeros((8, 20), dtype=np.float32)
    nki.simulate_kernel(nki.jit(elu, platform_target="trn1"), x)
