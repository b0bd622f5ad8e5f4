"""Every collective of fixed size, on one rank, which receives what it sends."""

import nki
import nki.collectives as ncc
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def collectives(x):
    out = nl.ndarray((17, 4, 8), nl.float32, buffer=nl.shared_hbm)
    alone = ncc.ReplicaGroup([[0]])
    for k, op in enumerate([nl.add, nl.minimum, nl.maximum]):
        ncc.all_reduce([x[0]], [out[k]], alone, op, priority=1)
        ncc.reduce_scatter([x[1]], [out[3 + k]], alone, 0, op, priority=1)
    for k, op in enumerate([nl.add, nl.minimum, nl.maximum]):
        dsts = [[out[6 + 2 * k, :2]], [out[6 + 2 * k, 2:]]]
        lefts, rights = [[x[0, :2]], [x[0, 2:]]], [[x[1, :2]], [x[1, 2:]]]
        ncc.collective_permute_implicit_reduce(lefts, rights, dsts, alone, op, [0, 1], priority=0)
    ncc.all_gather([x[0], x[1]], [out[7], out[9]], alone, 0, priority=2)
    ncc.all_to_all([x[0]], [out[11]], alone, 0, priority=3)
    ncc.collective_permute([x[1]], [out[12]], [(0, 0)], priority=3)
    ncc.collective_permute_implicit([[x[0]], [x[1]]], [[out[13]], [out[14]]], alone, [0, 1], priority=0)
    rank = ncc.rank_id()
    nisa.dma_copy(out[15], x.ap([[8, 4], [1, 8]], scalar_offset=rank))
    for step in range(4):
        sender = ncc.collective_permute_implicit_current_processing_rank_id(step, alone, channel_id=1)
        nisa.dma_copy(out[16, step : step + 1], x.ap([[8, 1], [1, 8]], offset=8 * step, scalar_offset=sender))
    return out


def reference(x):
    a, b = x
    return np.stack([a, a, a, b, b, b, a + b, a, np.minimum(a, b), b, np.maximum(a, b), a, b, a, b, a, a])


if __name__ == "__main__":
    nki.simulate(collectives)(np.random.default_rng(0).random((2, 4, 8), np.float32))
