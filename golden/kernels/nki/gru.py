"""A gated recurrent unit, with features on the partitions and a weight tile for each gate."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gru(x, recurrent):
    weights, hidden = nl.load(recurrent), nl.zeros((6, 3), nl.float32)
    for t in range(x.shape[0]):
        given = nl.load(x[t])
        reset, keep, fresh = (nl.matmul(weights[:, gate], hidden, transpose_x=True) for gate in range(3))
        candidate = nl.tanh(nl.add(given[:, 2], nl.multiply(nl.sigmoid(nl.add(reset, given[:, 0])), fresh)))
        kept = nl.multiply(nl.sigmoid(nl.add(keep, given[:, 1])), nl.subtract(hidden, candidate))
        nisa.tensor_tensor(hidden, candidate, kept, nl.add)
    out = nl.ndarray(hidden.shape, hidden.dtype, buffer=nl.shared_hbm)
    nl.store(out, hidden)
    return out


def reference(x, recurrent):
    hidden = np.zeros((6, 3))
    for step in x.transpose(0, 2, 1, 3):
        mixed = np.einsum("kgm,kb->gmb", recurrent, hidden)
        reset, keep = 1 / (1 + np.exp(-step[:2] - mixed[:2]))
        hidden = (1 - keep) * np.tanh(step[2] + reset * mixed[2]) + keep * hidden
    return hidden


if __name__ == "__main__":
    random = np.random.default_rng(0)
    gru(random.standard_normal((5, 6, 3, 3), np.float32), random.standard_normal((6, 3, 6), np.float32))
