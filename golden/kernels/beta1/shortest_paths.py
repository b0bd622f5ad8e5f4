"""Floyd and Warshall's algorithm, which reads each pivot row back from the result in HBM."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def shortest_paths(lengths):
    out = nl.ndarray(lengths.shape, lengths.dtype, buffer=nl.shared_hbm)
    known = nl.load(lengths)
    nl.store(out, known)
    for via in nl.sequential_range(lengths.shape[0]):
        onward = nl.load(out[nl.ds(via, 1), :]).broadcast_to(lengths.shape)
        known[...] = nl.minimum(known, onward + known[:, nl.ds(via, 1)])
        nl.store(out, known)
    return out


def reference(lengths):
    for _ in range(3):
        lengths = np.minimum(lengths, (lengths[:, :, None] + lengths).min(1))
    return lengths


if __name__ == "__main__":
    shortest_paths(np.random.default_rng(0).random((7, 7), np.float32))
