"""Choosing between values by a tile of flags, or by position."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def selects(left, right, flags):
    x, y, flag = nl.load(left), nl.load(right), nl.load(flags)
    i_p, i_f = nl.mgrid[0:8, 0:16]
    results = nl.zeros((8, 7, 16), np.float32)
    results[:, 0] = nl.where(flag, x, y)
    results[:, 1] = nl.where(flag, x, -1.0, mask=i_f < 10)
    results[:, 2] = nl.where(flag, 2.0, y)
    nisa.tensor_copy_predicated(src=x, dst=results[:, 3], predicate=flag)
    nisa.tensor_copy_predicated(src=5.0, dst=results[:, 4], predicate=flag, reverse_pred=True, mask=i_f < 10)
    results[:, 5] = nisa.affine_select(i_f <= i_p, x, nl.fp32.min)
    results[:, 6] = nisa.affine_select(i_f == 2 * i_p, x, -1.0, mask=i_f < 10)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(left, right, flags):
    i_p, i_f = np.mgrid[0:8, 0:16]
    results = [
        np.where(flags, left, right),
        np.where(flags, left, -1) * (i_f < 10),
        np.where(flags, 2, right),
        np.where(flags, left, 0),
        np.where(flags, 0, 5) * (i_f < 10),
        np.where(i_f <= i_p, left, np.finfo(np.float32).min),
        np.where(i_f == 2 * i_p, left, -1) * (i_f < 10),
    ]
    return np.stack(results, axis=1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    selects(*random.random((2, 8, 16), np.float32), random.integers(0, 2, (8, 16), np.uint8))
