import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def heat_equation(rod: nt.tensor[[4, 12], np.float32]):
    buffers = nl.ndarray((2, par_dim(4), 12), dtype=np.float32)
    for side in nl.affine_range(2):
        buffers[side] = nl.load(rod)
    for step in nl.sequential_range(5):
        multiply_result = nisa.tensor_scalar(data=buffers[step % 2, :, 1:11], op0=nl.multiply, operand0=0.5, reverse0=True)
        add_result = nisa.tensor_tensor(buffers[step % 2, :, 0:10], buffers[step % 2, :, 2:12], op=nl.add)
        multiply_result_1 = nisa.tensor_scalar(data=add_result, op0=nl.multiply, operand0=0.25, reverse0=True)
        buffers[(step + 1) % 2, :, 1:11] = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.add)
    out = nl.ndarray((4, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=buffers[1])
    return out


if __name__ == "__main__":
    rod = np.zeros((4, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(heat_equation, platform_target="trn1"), rod)
