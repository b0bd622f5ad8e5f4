import os

import nki
import nki.collectives as ncc
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def collectives(x: "float32[2, 4, 8]"):
    out = nl.ndarray((17, 4, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    ncc.all_reduce(srcs=[x[0, :, :]], dsts=[out[0, :, :]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.add, priority=1)
    ncc.reduce_scatter(srcs=[x[1, :, :]], dsts=[out[3, :, :]], replica_group=ncc.ReplicaGroup([[0]]), collective_dim=0, op=nl.add, priority=1)
    ncc.all_reduce(srcs=[x[0, :, :]], dsts=[out[1, :, :]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.minimum, priority=1)
    ncc.reduce_scatter(srcs=[x[1, :, :]], dsts=[out[4, :, :]], replica_group=ncc.ReplicaGroup([[0]]), collective_dim=0, op=nl.minimum, priority=1)
    ncc.all_reduce(srcs=[x[0, :, :]], dsts=[out[2, :, :]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.maximum, priority=1)
    ncc.reduce_scatter(srcs=[x[1, :, :]], dsts=[out[5, :, :]], replica_group=ncc.ReplicaGroup([[0]]), collective_dim=0, op=nl.maximum, priority=1)
    ncc.collective_permute_implicit_reduce(srcs0_by_channel=[[x[0, 0:2, :]], [x[0, 2:4, :]]], srcs1_by_channel=[[x[1, 0:2, :]], [x[1, 2:4, :]]], dsts_by_channel=[[out[6, 0:2, :]], [out[6, 2:4, :]]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.add, channel_ids=[0, 1], priority=0)
    ncc.collective_permute_implicit_reduce(srcs0_by_channel=[[x[0, 0:2, :]], [x[0, 2:4, :]]], srcs1_by_channel=[[x[1, 0:2, :]], [x[1, 2:4, :]]], dsts_by_channel=[[out[8, 0:2, :]], [out[8, 2:4, :]]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.minimum, channel_ids=[0, 1], priority=0)
    ncc.collective_permute_implicit_reduce(srcs0_by_channel=[[x[0, 0:2, :]], [x[0, 2:4, :]]], srcs1_by_channel=[[x[1, 0:2, :]], [x[1, 2:4, :]]], dsts_by_channel=[[out[10, 0:2, :]], [out[10, 2:4, :]]], replica_group=ncc.ReplicaGroup([[0]]), op=nl.maximum, channel_ids=[0, 1], priority=0)
    ncc.all_gather(srcs=[x[0, :, :], x[1, :, :]], dsts=[out[7, :, :], out[9, :, :]], replica_group=ncc.ReplicaGroup([[0]]), collective_dim=0, priority=2)
    ncc.all_to_all(srcs=[x[0, :, :]], dsts=[out[11, :, :]], replica_group=ncc.ReplicaGroup([[0]]), collective_dim=0, priority=3)
    ncc.collective_permute(srcs=[x[1, :, :]], dsts=[out[12, :, :]], source_target_pairs=[(0, 0)], priority=3)
    ncc.collective_permute_implicit(srcs_by_channel=[[x[0, :, :]], [x[1, :, :]]], dsts_by_channel=[[out[13, :, :]], [out[14, :, :]]], replica_group=ncc.ReplicaGroup([[0]]), channel_ids=[0, 1], priority=0)
    rank = ncc.rank_id()
    nisa.dma_copy(dst=out[15, :, :], src=x.ap([[8, 4], [1, 8]], scalar_offset=rank, indirect_dim=0))
    for step in range(4):
        sender = ncc.collective_permute_implicit_current_processing_rank_id(iteration_id=step, replica_group=ncc.ReplicaGroup([[0]]), channel_id=1)
        nisa.dma_copy(dst=out[16, nl.ds(step, 1), :], src=x.ap([[1, 1], [1, 8]], offset=8 * step, scalar_offset=sender, indirect_dim=0))
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((2, 4, 8), dtype=np.float32)
    nki.simulate(collectives[1])(x)
