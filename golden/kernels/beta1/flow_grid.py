"""A grid of two axes, the first of them split over physical cores."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def swap_blocks(x):
    swapped = nl.ndarray((x.shape[1], x.shape[0], *x.shape[2:]), dtype=x.dtype, buffer=nl.shared_hbm)
    row = nl.program_id(0)
    column = nl.program_id(1)
    block = nl.load(x[row, column])
    nl.store(swapped[column, row], block + row * nl.num_programs(1) + column)
    return swapped


def reference(x):
    return (x + np.arange(12).reshape(4, 3, 1, 1)).swapaxes(0, 1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    swap_blocks[nl.nc(2) * 2, 3](random.random((4, 3, 8, 16), np.float32))
