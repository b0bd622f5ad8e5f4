"""The last program takes the remainder, so its tiles have another shape and it has a body of its own."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def square_rows(x):
    squares = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    shard, shards = nl.program_id(0), nl.num_programs(0)
    share = x.shape[0] // shards
    rows = x.shape[0] - share * shard if shard == shards - 1 else share
    tile = nl.load(x[nl.ds(share * shard, rows), :])
    nl.store(squares[nl.ds(share * shard, rows), :], nl.square(tile))
    return squares


def reference(x):
    return x**2


if __name__ == "__main__":
    random = np.random.default_rng(0)
    square_rows[nl.nc(2)](random.random((11, 16), np.float32))
