import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def local_response_norm(x: nt.tensor[[6, 12], np.float32]):
    f12 = nl.arange(12)[None, :]
    tile = nl.load(x)
    squares = nisa.activation(op=nl.square, data=tile)
    energy = nl.zeros((6, 12), dtype=np.float32)
    for step in nl.sequential_range(-2, 3):
        energy[...] = nisa.tensor_tensor(energy, squares[:, nl.ds(step, 12)], op=nl.add, mask=(step + f12 >= 0) & (step + f12 < 12))
    multiply_result = nisa.tensor_scalar(data=energy, op0=nl.multiply, operand0=0.1, reverse0=True)
    add_result = nisa.tensor_scalar(data=multiply_result, op0=nl.add, operand0=2.0, reverse0=True)
    power_result = nisa.tensor_scalar(data=add_result, op0=nl.power, operand0=-0.75)
    damped = nisa.tensor_tensor(tile, power_result, op=nl.multiply)
    out = nl.ndarray((6, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=damped)
    return out


if __name__ == "__main__":
    x = np.zeros((6, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(local_response_norm, platform_target="trn1"), x)
