import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def dma_options(table: nt.tensor[[8, 16], np.float32], rows: nt.tensor[[8, 1], np.int32]):
    p8 = nl.arange(8)[:, None]
    f16 = nl.arange(16)[None, :]
    out = nl.ndarray((3, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    row = nl.load(rows)
    picked = nl.zeros((8, 16), dtype=np.float32)
    nisa.dma_copy(dst=picked, src=table[row, f16], oob_mode=nisa.oob_mode.skip, dge_mode=nisa.dge_mode.swdge)
    nisa.dma_copy(dst=out[0, :, :], src=picked, dge_mode=nisa.dge_mode.hwdge)
    nisa.dma_copy(dst=out[1, :, :], src=table, dge_mode=nisa.dge_mode.none)
    nisa.dma_copy(dst=out[1, :, :], src=picked, dst_rmw_op=np.add, mask=p8 < 5)
    fill = nisa.memset(shape=(8, 1), value=1.5, dtype=np.float32)
    nl.store(out[2, :, :], value=fill.broadcast_to((8, 16)))
    return out


if __name__ == "__main__":
    table = np.zeros((8, 16), dtype=np.float32)
    rows = np.zeros((8, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(dma_options, platform_target="trn2"), table, rows)
