"""Direct preference optimisation, from per-token scores of a policy and its reference."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def preference_loss(log_probabilities):
    totals = nl.sum(nl.load(log_probabilities), axis=3)
    gains = nl.subtract(totals[:, 0], totals[:, 1])
    loss = nl.ndarray((totals.shape[0], 1), nl.float32)
    nisa.activation(loss, nl.softplus, nl.subtract(gains[:, :1], gains[:, 1:]), scale=-0.1)
    out = nl.ndarray(loss.shape, loss.dtype, buffer=nl.shared_hbm)
    nl.store(out, loss)
    return out


def reference(log_probabilities):
    return np.log1p(np.exp(-0.1 * np.einsum("bmct,m,c->b", log_probabilities, [1, -1], [1, -1])))[:, None]


if __name__ == "__main__":
    preference_loss(-np.random.default_rng(0).random((6, 2, 2, 9), np.float32))
