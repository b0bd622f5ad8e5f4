"""The loss of each row and its gradient, with the label picked by comparing it with positions."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def cross_entropy(logits, labels):
    tile = nl.load(logits)
    shifted = tile - nl.max(tile, axis=1, keepdims=True)
    log_p = shifted - nl.log(nl.sum(nl.exp(shifted), axis=1, keepdims=True))
    positions = nisa.iota(nl.mgrid[0:8, 0:20][1], nl.float32)
    is_label = nl.equal(positions, nl.load(labels, dtype=nl.float32), dtype=nl.float32)
    loss = nisa.tensor_reduce(nl.add, log_p * is_label, axis=1, negate=True, keepdims=True)
    gradient = nl.exp(log_p) - is_label
    loss_out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(loss_out, loss)
    gradient_out = nl.ndarray(gradient.shape, gradient.dtype, buffer=nl.shared_hbm)
    nl.store(gradient_out, gradient)
    return loss_out, gradient_out


def reference(logits, labels):
    p = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    return -np.log(np.take_along_axis(p, labels, 1)), p - np.eye(20)[labels[:, 0]]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    cross_entropy(random.standard_normal((8, 20), np.float32), random.integers(0, 20, (8, 1), np.int32))
