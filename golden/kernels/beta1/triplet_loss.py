"""A margin between two distances, which a helper function measures."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


def distance(left, right):
    return nl.sqrt(nl.sum(nl.square(left - right), axis=1, keepdims=True))


@nki.jit
def triplet_loss(triplets):
    anchor, positive, negative = (nl.load(triplets[role]) for role in range(3))
    loss = nl.relu(distance(anchor, positive) - distance(anchor, negative) + 1.0)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(triplets):
    near, far = np.linalg.norm(triplets[1:] - triplets[0], axis=2, keepdims=True)
    return np.maximum(near - far + 1, 0)


if __name__ == "__main__":
    triplet_loss(np.random.default_rng(0).standard_normal((3, 16, 6), np.float32))
