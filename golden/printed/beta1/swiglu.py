import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def swiglu(x: nt.tensor[[8, 10], np.float32], gate: nt.tensor[[8, 48], np.float32], up: nt.tensor[[8, 48], np.float32], down: nt.tensor[[48, 8], np.float32]):
    tokens = nl.load(x)
    total = nl.zeros((8, 10), dtype=np.float32, buffer=nl.psum)
    for slab in nl.affine_range(3):
        gate_tile = nl.load(gate[:, nl.ds(16 * slab, 16)])
        matmul_result = nisa.nc_matmul(gate_tile, tokens)
        gated = nisa.activation(op=nl.silu, data=matmul_result)
        up_tile = nl.load(up[:, nl.ds(16 * slab, 16)])
        matmul_result_1 = nisa.nc_matmul(up_tile, tokens)
        hidden = nisa.tensor_tensor(gated, matmul_result_1, op=nl.multiply)
        down_tile = nl.load(down[nl.ds(16 * slab, 16), :])
        total[...] += nisa.nc_matmul(down_tile, hidden)
    result = nl.copy(total)
    out = nl.ndarray((8, 10), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=result)
    return out


if __name__ == "__main__":
    x = np.zeros((8, 10), dtype=np.float32)
    gate = np.zeros((8, 48), dtype=np.float32)
    up = np.zeros((8, 48), dtype=np.float32)
    down = np.zeros((48, 8), dtype=np.float32)
    nki.simulate_kernel(nki.jit(swiglu, platform_target="trn1"), x, gate, up, down)
