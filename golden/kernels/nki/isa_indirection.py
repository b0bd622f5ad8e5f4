"""Columns chosen at run time, with scheduling edges between the instructions that read them."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_indirection(values, columns):
    x, index = nl.load(values), nl.load(columns)
    picked = nl.ndarray((32, 4, 20), nl.float32)
    previous = nisa.memset(picked, 0.0, name="clear")
    for step in range(4):
        scaled = nisa.tensor_scalar(picked[:, step], x[:, nl.ds(8 * step, 8)].indirect(index, 20), nl.multiply, 2.0)
        previous = scaled.depends_on(previous)
    out = nl.ndarray(picked.shape, nl.float32, buffer=nl.shared_hbm)
    nisa.dma_copy(out, picked, name="store")
    return out


isa_indirection = isa_indirection.with_schedule([("store", "clear")])


def reference(values, columns):
    lists = columns.reshape(2, 16, 2).swapaxes(1, 2).reshape(2, 1, 32)[..., :20].repeat(16, axis=0)
    return 2 * np.take_along_axis(values.reshape(32, 4, 8), lists, axis=2)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    nki.simulate(isa_indirection)(random.random((32, 32), np.float32), random.integers(0, 8, (32, 2), np.uint16))
