import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def xorshift(seeds: nt.tensor[[4, 4], np.uint32]):
    state = nl.load(seeds)
    out = nl.ndarray((3, 4, 4), dtype=np.uint32, buffer=nl.shared_hbm)
    for draw in nl.sequential_range(3):
        left_shift_result = nisa.tensor_scalar(data=state, op0=nl.left_shift, operand0=13)
        state[...] = nisa.tensor_tensor(state, left_shift_result, op=nl.bitwise_xor)
        right_shift_result = nisa.tensor_scalar(data=state, op0=nl.right_shift, operand0=17)
        state[...] = nisa.tensor_tensor(state, right_shift_result, op=nl.bitwise_xor)
        left_shift_result_1 = nisa.tensor_scalar(data=state, op0=nl.left_shift, operand0=5)
        state[...] = nisa.tensor_tensor(state, left_shift_result_1, op=nl.bitwise_xor)
        nl.store(out[draw, :, :], value=state)
    return out


if __name__ == "__main__":
    seeds = np.zeros((4, 4), dtype=np.uint32)
    nki.simulate_kernel(nki.jit(xorshift, platform_target="trn1"), seeds)
