"""The objective of proximal policy optimisation."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def clipped_policy_loss(new, old, advantages):
    ratio, advantage = nl.exp(nl.subtract(nl.load(new), nl.load(old))), nl.load(advantages)
    clipped = nl.ndarray(new.shape, nl.float32)
    nisa.tensor_scalar(clipped, ratio, nl.maximum, 0.8, op1=nl.minimum, operand1=1.2)
    loss = nl.negative(nl.minimum(nl.multiply(ratio, advantage), nl.multiply(clipped, advantage)))
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(new, old, advantages):
    ratio = np.exp(new - old)
    return -advantages * np.where(advantages > 0, np.minimum(ratio, 1.2), np.maximum(ratio, 0.8))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    clipped_policy_loss(
        random.random((6, 12), np.float32),
        random.random((6, 12), np.float32),
        random.standard_normal((6, 12), np.float32),
    )
