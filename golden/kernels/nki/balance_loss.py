"""The loss that spreads tokens over experts: each one's share of first choices times its mean weight."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def balance_loss(probabilities):
    p = nl.load(probabilities)
    is_first = nl.equal(p, nl.max(p, axis=1, keepdims=True), dtype=nl.float32)
    share, weight = nl.ndarray((1, p.shape[1]), nl.float32), nl.ndarray((1, p.shape[1]), nl.float32)
    nisa.tensor_partition_reduce(share, nl.add, is_first)
    nisa.tensor_partition_reduce(weight, nl.add, p)
    loss = nl.multiply(nl.sum(nl.multiply(share, weight), axis=1, keepdims=True), p.shape[1] / p.shape[0] ** 2)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(probabilities):
    return 6 * np.eye(6)[probabilities.argmax(1)].mean(0, keepdims=True) @ probabilities.mean(0)[:, None]


if __name__ == "__main__":
    balance_loss(np.random.default_rng(0).random((32, 6), np.float32))
