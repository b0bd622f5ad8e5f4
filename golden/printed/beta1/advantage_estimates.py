import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def advantage_estimates(rewards: nt.tensor[[4, 10], np.float32], values: nt.tensor[[4, 11], np.float32]):
    v = nl.load(values)
    rewards_tile = nl.load(rewards)
    multiply_result = nisa.tensor_scalar(data=v[:, 1:11], op0=nl.multiply, operand0=0.9, reverse0=True)
    add_result = nisa.tensor_tensor(rewards_tile, multiply_result, op=nl.add)
    advantage = nisa.tensor_tensor(add_result, v[:, 0:10], op=nl.subtract)
    for t in nl.sequential_range(8, -1, -1):
        multiply_result_1 = nisa.tensor_scalar(data=advantage[:, t + 1], op0=nl.multiply, operand0=0.72, reverse0=True)
        advantage[:, t] = nisa.tensor_tensor(advantage[:, t], multiply_result_1, op=nl.add)
    out = nl.ndarray((4, 10), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=advantage)
    return out


if __name__ == "__main__":
    rewards = np.zeros((4, 10), dtype=np.float32)
    values = np.zeros((4, 11), dtype=np.float32)
    nki.simulate_kernel(nki.jit(advantage_estimates, platform_target="trn1"), rewards, values)
