"""Where each token's sequence starts and ends in a packed batch."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def sequence_bounds(segments):
    bounds = nisa.sequence_bounds(segment_ids=nl.load(segments))
    out = nl.ndarray(bounds.shape, bounds.dtype, buffer=nl.shared_hbm)
    nl.store(out, bounds)
    return out


def reference(segments):
    ids = segments[0]
    places = [np.flatnonzero(ids == own) for own in ids]
    bounds = [(at[0], at[-1] + 1) if own else (len(ids), -1) for own, at in zip(ids, places, strict=True)]
    return np.array(bounds).T[None]


if __name__ == "__main__":
    sequence_bounds(np.array([[1, 1, 1, 2, 3, 3, 3, 3, 0, 0]], np.int32))
