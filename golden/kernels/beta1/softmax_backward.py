"""The product of softmax's Jacobian with a gradient, one head to a program."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def softmax_backward(probabilities, upstream):
    head = nl.program_id(0)
    p, dy = nl.load(probabilities[head]), nl.load(upstream[head])
    inner = nl.sum(p * dy, axis=1, keepdims=True)
    out = nl.ndarray(upstream.shape, upstream.dtype, buffer=nl.shared_hbm)
    nl.store(
        out[head], nisa.scalar_tensor_tensor(data=dy, op0=nl.subtract, operand0=inner, op1=nl.multiply, operand1=p)
    )
    return out


def reference(probabilities, upstream):
    jacobian = probabilities[..., None] * (np.eye(12) - probabilities[..., None, :])
    return np.einsum("hrij,hrj->hri", jacobian, upstream)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    softmax_backward[3](random.random((3, 8, 12), np.float32), random.standard_normal((3, 8, 12), np.float32))
