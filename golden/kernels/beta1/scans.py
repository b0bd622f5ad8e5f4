"""`tensor_tensor_scan` with every operator in each place, then its other options."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

BINARY = (np.add, np.subtract, np.multiply, np.divide, np.mod, np.fmod, np.power, np.maximum, np.minimum)
BINARY += (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)
BINARY += (np.logical_and, np.logical_or, np.logical_xor)


@nki.jit
def scans(first, second):
    x, y = nl.load(first), nl.load(second)
    i_f = nl.arange(4)[None, :]
    results = nl.zeros((8, 2 * len(BINARY) + 1, 4), np.float32)
    for at, op in enumerate(BINARY):
        results[:, at] = nisa.tensor_tensor_scan(x, y, 1.0, op, nl.maximum)
    for at, op in enumerate(BINARY, len(BINARY)):
        results[:, at] = nisa.tensor_tensor_scan(x, y, 1.0, nl.add, op)
    results[:, -1] = nisa.tensor_tensor_scan(
        x, y, y[:, 0], nl.subtract, nl.subtract, reverse0=True, reverse1=True, mask=i_f < 3
    )
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(first, second):
    def scan(state, op0, op1):
        return np.stack([state := op1(op0(a, state), b) for a, b in zip(first.T, second.T, strict=True)], axis=1)

    results = [scan(1.0, op, np.maximum) for op in BINARY] + [scan(1.0, np.add, op) for op in BINARY]
    reversed_ = scan(second[:, 0], lambda a, state: state - a, lambda partial, b: b - partial)
    return np.stack([*results, np.where(np.arange(4) < 3, reversed_, 0)], axis=1)


if __name__ == "__main__":
    scans(*np.random.default_rng(0).integers(1, 3, (2, 8, 4)).astype(np.float32))
