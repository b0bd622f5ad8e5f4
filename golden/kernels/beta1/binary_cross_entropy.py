"""The mean loss on logits, folded along the rows and then across them."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def binary_cross_entropy(logits, targets):
    z = nl.load(logits)
    rows = nl.sum(nl.softplus(z) - z * nl.load(targets), axis=1, keepdims=True)
    loss = nisa.tensor_partition_reduce(nl.add, rows) / logits.size
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(logits, targets):
    p = 1 / (1 + np.exp(-logits))
    return -(targets * np.log(p) + (1 - targets) * np.log(1 - p)).mean(keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    binary_cross_entropy(random.standard_normal((12, 10), np.float32), random.random((12, 10), np.float32))
