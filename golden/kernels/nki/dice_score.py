"""The overlap of two soft masks, with three sums kept over a batch."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def dice_score(predicted, wanted):
    sums = nl.zeros((predicted.shape[1], 3), nl.float32)
    for n in range(predicted.shape[0]):
        p, w = nl.load(predicted[n]), nl.load(wanted[n])
        for column, term in enumerate((nl.multiply(p, w), p, w)):
            nisa.tensor_tensor(sums[:, column], sums[:, column], nl.sum(term, axis=1, keepdims=True), nl.add)
    score = nl.multiply(nl.multiply(sums[:, :1], 2.0), nl.reciprocal(nl.sum(sums[:, 1:], axis=1, keepdims=True)))
    out = nl.ndarray(score.shape, score.dtype, buffer=nl.shared_hbm)
    nl.store(out, score)
    return out


def reference(predicted, wanted):
    return (2 * (predicted * wanted).sum((0, 2)) / (predicted + wanted).sum((0, 2)))[:, None]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    dice_score(random.random((3, 4, 20), np.float32), random.random((3, 4, 20), np.float32))
