"""The collectives whose lengths are known only at run time, whole and split in two, on one rank."""

import nki
import nki.collectives as ncc
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def variable_lengths(x, layout):
    out = nl.ndarray((4, 8), nl.float32, buffer=nl.shared_hbm)
    metadata = nl.ndarray(layout.shape, nl.uint32, buffer=nl.shared_hbm)
    alone = ncc.ReplicaGroup.from_partition_op(1, ncc.rg_partition_op.div, 1)
    nisa.dma_copy(out, x)
    nisa.dma_copy(metadata, layout)
    ncc.all_gather_v([x], [out[0]], alone, metadata, recv_counts_known=True, has_rdispls=True, priority=1)
    ncc.all_to_all_v([x], [out[1]], alone, metadata, has_rdispls=True, priority=1)
    ncc.all_gather_v_trigger(ncc.all_gather_v_prepare([x], [out[2]], alone, metadata))
    ncc.all_to_all_v_trigger(ncc.all_to_all_v_prepare([x], [out[3]], alone, metadata))
    return out, metadata


def reference(x, layout):
    count, start, _, to = layout[:, 0]
    out = x.copy()
    out[:2, to : to + count] = out[2:, :count] = x.ravel()[start : start + count]
    return out, np.array([[count], [start], [count], [to]])


if __name__ == "__main__":
    x = np.random.default_rng(0).random((4, 8), np.float32)
    nki.simulate(variable_lengths)(x, np.array([[3], [9], [0], [2]], np.uint32))
