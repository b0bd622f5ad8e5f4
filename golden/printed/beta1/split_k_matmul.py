import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def split_k_matmul(left: nt.tensor[[64, 6], np.float32], right: nt.tensor[[64, 9], np.float32]):
    pid0 = nl.program_id(0)
    left_tile = nl.load(left[nl.ds(16 * pid0, 16), :])
    right_tile = nl.load(right[nl.ds(16 * pid0, 16), :])
    matmul_result = nisa.nc_matmul(left_tile, right_tile)
    partial = nl.copy(matmul_result)
    total = nl.all_reduce(partial, op=np.add, program_axes=[pid0])
    out = nl.ndarray((6, 9), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=total)
    return out


if __name__ == "__main__":
    left = np.zeros((64, 6), dtype=np.float32)
    right = np.zeros((64, 9), dtype=np.float32)
    nki.simulate_kernel(nki.jit(split_k_matmul, platform_target="trn1")[4], left, right)
