"""A loss that plays down easy examples, with targets given as bytes."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def focal_loss(logits, is_positive):
    signs = nisa.tensor_scalar(nl.load(is_positive), nl.multiply, 2.0, op1=nl.subtract, operand1=1.0, dtype=nl.float32)
    right = nl.sigmoid(nl.load(logits) * signs)
    loss = -nl.square(1.0 - right) * nl.log(right)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(logits, is_positive):
    p = 1 / (1 + np.exp(-logits))
    return np.where(is_positive, -((1 - p) ** 2) * np.log(p), -(p**2) * np.log(1 - p))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    focal_loss(random.standard_normal((8, 16), np.float32), random.integers(0, 2, (8, 16), np.uint8))
