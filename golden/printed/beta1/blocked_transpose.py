import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def blocked_transpose(x: nt.tensor[[24, 12], np.float32]):
    pid0 = nl.program_id(0)
    out = nl.ndarray((12, 24), dtype=np.float32, buffer=nl.shared_hbm)
    for block in nl.affine_range(3):
        x_tile = nl.load(x[nl.ds(8 * pid0, 8), nl.ds(4 * block, 4)])
        transpose_result = nisa.nc_transpose(x_tile, engine=nisa.engine.vector)
        nl.store(out[nl.ds(4 * block, 4), nl.ds(8 * pid0, 8)], value=transpose_result)
    return out


if __name__ == "__main__":
    x = np.zeros((24, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(blocked_transpose, platform_target="trn1")[3], x)
