"""Each program reads what the next one wrote, which is right only because of the barrier."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def add_neighbour(x):
    exchange = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    sums = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    rank = nl.program_id(0)
    own = nl.load(x[rank])
    nl.store(exchange[rank], own * 2)
    nl.sync_program([])
    theirs = nl.load(exchange[(rank + 1) % nl.num_programs(0)])
    nl.store(sums[rank], own + theirs)
    return sums


def reference(x):
    return x + 2 * np.roll(x, -1, axis=0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    add_neighbour[3](random.random((3, 8, 16), np.float32))
