import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def softmax_backward(probabilities: nt.tensor[[3, 8, 12], np.float32], upstream: nt.tensor[[3, 8, 12], np.float32]):
    head = nl.program_id(0)
    p = nl.load(probabilities[head, :, :])
    dy = nl.load(upstream[head, :, :])
    multiply_result = nisa.tensor_tensor(p, dy, op=nl.multiply)
    inner = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[1], keepdims=True)
    out = nl.ndarray((3, 8, 12), dtype=np.float32, buffer=nl.shared_hbm)
    subtract_result = nisa.scalar_tensor_tensor(data=dy, op0=nl.subtract, operand0=inner, op1=nl.multiply, operand1=p)
    nl.store(out[head, :, :], value=subtract_result)
    return out


if __name__ == "__main__":
    probabilities = np.zeros((3, 8, 12), dtype=np.float32)
    upstream = np.zeros((3, 8, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(softmax_backward, platform_target="trn1")[3], probabilities, upstream)
