import os

import nki
import nki.collectives as ncc
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def variable_lengths(x: "float32[4, 8]", layout: "uint32[4, 1]"):
    out = nl.ndarray((4, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    metadata = nl.ndarray((4, 1), dtype=nl.uint32, buffer=nl.shared_hbm)
    nisa.dma_copy(dst=out, src=x)
    nisa.dma_copy(dst=metadata, src=layout)
    ncc.all_gather_v(srcs=[x], dsts=[out[0, :]], replica_group=ncc.ReplicaGroup([[0]]), metadata_tensor=metadata, has_rdispls=True, priority=1, recv_counts_known=True)
    ncc.all_to_all_v(srcs=[x], dsts=[out[1, :]], replica_group=ncc.ReplicaGroup([[0]]), metadata_tensor=metadata, has_rdispls=True, priority=1)
    ncc_prepared = ncc.all_gather_v_prepare(srcs=[x], dsts=[out[2, :]], replica_group=ncc.ReplicaGroup([[0]]), metadata_tensor=metadata)
    ncc.all_gather_v_trigger(ncc_prepared)
    ncc_prepared = ncc.all_to_all_v_prepare(srcs=[x], dsts=[out[3, :]], replica_group=ncc.ReplicaGroup([[0]]), metadata_tensor=metadata)
    ncc.all_to_all_v_trigger(ncc_prepared)
    return out, metadata


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 8), dtype=np.float32)
    layout = np.zeros((4, 1), dtype=np.uint32)
    nki.simulate(variable_lengths[1])(x, layout)
