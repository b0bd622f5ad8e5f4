"""The 32 largest of 120 values, in each of two groups of partitions."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def isa_topk(values):
    x = nl.load(values)
    largest, places = nl.zeros((32, 2, 32), nl.bfloat16), nl.zeros((32, 2, 32), nl.uint32)
    nisa.topk(largest[:, 0], places[:, 0], x, n=120, sorted=True)
    nisa.topk(largest[:, 1], places[:, 1], x, n=120)
    return stored(largest), stored(places)


def reference(values):
    largest, places = np.zeros((2, 32, 2, 32))
    for first in (0, 16):
        snake = values[first : first + 16].T.ravel()[:120].astype(np.float32)
        order = np.argsort(snake)[-32:]
        for at, ranked in enumerate((order[::-1], order)):
            for rank, place in enumerate(ranked):
                slot = first + rank % 16, at, rank // 16
                largest[slot], places[slot] = snake[place], place
    return largest, places


if __name__ == "__main__":
    nki.simulate(isa_topk)(np.random.default_rng(0).permutation(256).reshape(32, 8).astype(ml_dtypes.bfloat16))
