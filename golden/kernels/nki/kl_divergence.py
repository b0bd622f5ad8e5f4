"""A distillation loss between two sets of logits at a temperature."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def kl_divergence(teacher, student):
    p, q = (nl.softmax(nl.multiply(nl.load(logits), 0.5)) for logits in (teacher, student))
    loss = nl.sum(nl.multiply(p, nl.subtract(nl.log(p), nl.log(q))), axis=1, keepdims=True)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(teacher, student):
    p, q = (np.exp(x / 2) / np.exp(x / 2).sum(axis=1, keepdims=True) for x in (teacher, student))
    return (p * np.log(p / q)).sum(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    kl_divergence(random.standard_normal((8, 16), np.float32), random.standard_normal((8, 16), np.float32))
