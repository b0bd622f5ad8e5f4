"""Fourth-order steps of a pendulum, whose derivative is a helper function."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def slope(point):
    rate = nl.ndarray(point.shape, nl.float32)
    nisa.tensor_copy(rate[:, :1], point[:, 1:])
    nisa.activation(rate[:, 1:], nl.sin, point[:, :1], scale=-1.0)
    return rate


@nki.jit
def runge_kutta(state):
    point = nl.load(state)
    for _ in range(4):
        probe, change = point, nl.zeros(state.shape, nl.float32)
        for reach, share in ((0.05, 1), (0.05, 2), (0.1, 2), (0.0, 1)):
            rate = slope(probe)
            nisa.scalar_tensor_tensor(change, rate, nl.multiply, share / 60, nl.add, change)
            probe = nl.add(point, nl.multiply(rate, reach))
        nisa.tensor_tensor(point, point, change, nl.add)
    out = nl.ndarray(point.shape, point.dtype, buffer=nl.shared_hbm)
    nl.store(out, point)
    return out


def reference(state):
    angle, speed = state.astype("f8").T
    for _ in range(400):  # Leapfrog, in steps small enough to stand for the true path.
        angle = angle + speed / 2000
        speed = speed - np.sin(angle) / 1000
        angle = angle + speed / 2000
    return np.column_stack([angle, speed])


if __name__ == "__main__":
    runge_kutta(np.random.default_rng(0).random((8, 2), np.float32))
