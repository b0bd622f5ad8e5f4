"""DMA with each kind of descriptor, adding into its destination, and skipping bad indices."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit(platform_target="trn2")
def dma_options(table, rows):
    out = nl.ndarray((3, 8, 16), np.float32, buffer=nl.shared_hbm)
    row = nl.load(rows)
    i_p, i_f = nl.arange(8)[:, None], nl.arange(16)[None, :]
    picked = nl.zeros((8, 16), np.float32)
    nisa.dma_copy(dst=picked, src=table[row, i_f], oob_mode=nisa.oob_mode.skip, dge_mode=nisa.dge_mode.swdge)
    nisa.dma_copy(dst=out[0], src=picked, dge_mode=nisa.dge_mode.hwdge)
    nisa.dma_copy(dst=out[1], src=table, dge_mode=nisa.dge_mode.none)
    nisa.dma_copy(dst=out[1], src=picked, dst_rmw_op=np.add, mask=i_p < 5)
    nl.store(out[2], 1.5)
    return out


def reference(table, rows):
    picked = np.where(rows < 8, table[rows[:, 0] % 8], 0)
    return np.stack([picked, table + picked * (np.arange(8)[:, None] < 5), np.full((8, 16), 1.5)])


if __name__ == "__main__":
    rows = np.array([[3], [0], [100], [7], [7], [8], [1], [2]], np.int32)
    dma_options(np.random.default_rng(0).random((8, 16), np.float32), rows)
