"""Each image should match its own caption best, so the wanted logits lie on the diagonal."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def contrastive_loss(images, texts):
    logits = nl.matmul(nl.load(images), nl.load(texts), transpose_x=True) * 0.5
    row, column = nl.mgrid[0:10, 0:10]
    own = nl.sum(nisa.affine_select(row == column, logits, 0.0), axis=1, keepdims=True)
    loss = nl.log(nl.sum(nl.exp(logits), axis=1, keepdims=True)) - own
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(images, texts):
    powers = np.exp(images.T @ texts / 2)
    return -np.log(powers.diagonal() / powers.sum(1))[:, None]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    contrastive_loss(random.standard_normal((6, 10), np.float32), random.standard_normal((6, 10), np.float32))
