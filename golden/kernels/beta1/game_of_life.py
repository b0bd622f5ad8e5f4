"""One generation on a board of bytes for each partition, with neighbours summed by one strided view."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def game_of_life(boards):
    cells = nl.load(boards)
    board, y, x, down, across = nl.mgrid[0:3, 0:6, 0:6, 0:3, 0:3]
    crowd = nl.sum(cells[board, y + down, x + across], axis=[3, 4])
    stays = nl.logical_and(nl.equal(crowd, 4), cells[:, 1:7, 1:7])
    alive = nl.logical_or(nl.equal(crowd, 3), stays, dtype=nl.uint8)
    out = nl.ndarray(alive.shape, alive.dtype, buffer=nl.shared_hbm)
    nl.store(out, alive)
    return out


def reference(boards):
    own = boards[:, 1:-1, 1:-1]
    neighbours = np.lib.stride_tricks.sliding_window_view(boards, (3, 3), (1, 2)).sum((3, 4)) - own
    return (neighbours == 3) | (neighbours == 2) & (own == 1)


if __name__ == "__main__":
    game_of_life(np.random.default_rng(0).integers(0, 2, (3, 8, 8), np.uint8))
