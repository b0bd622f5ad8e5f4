"""The softened pull of every body on every other."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def gravity(positions, masses):
    count = masses.shape[1]
    own = nl.load_transpose2d(positions)
    gaps = [nl.load(positions[a : a + 1, :]).broadcast_to((count, count)) - own[:, a] for a in range(3)]
    squared = sum((gap * gap for gap in gaps), start=0.1)
    pull = nl.power(squared, -1.5) * nl.load(masses).broadcast_to((count, count))
    acceleration = nl.ndarray((count, 3), nl.float32)
    for axis, gap in enumerate(gaps):
        acceleration[:, axis] = nl.sum(gap * pull, axis=1)
    out = nl.ndarray(acceleration.shape, acceleration.dtype, buffer=nl.shared_hbm)
    nl.store(out, acceleration)
    return out


def reference(positions, masses):
    gaps = positions.T - positions.T[:, None]
    return np.einsum("ija,ij->ia", gaps, masses / ((gaps**2).sum(2) + 0.1) ** 1.5)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    gravity(random.standard_normal((3, 9), np.float32), random.random((1, 9), np.float32))
