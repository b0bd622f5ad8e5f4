import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def batched_matmul(left: nt.tensor[[2, 3, 5, 7], np.float32], right: nt.tensor[[2, 3, 7, 4], np.float32]):
    batch = nl.program_id(0)
    head = nl.program_id(1)
    out = nl.ndarray((2, 3, 5, 4), dtype=np.float32, buffer=nl.shared_hbm)
    left_tile = nl.load_transpose2d(left[batch, head, :, :])
    right_tile = nl.load(right[batch, head, :, :])
    matmul_result = nisa.nc_matmul(left_tile, right_tile)
    matmul_result_sbuf = nl.copy(matmul_result)
    nl.store(out[batch, head, :, :], value=matmul_result_sbuf)
    return out


if __name__ == "__main__":
    left = np.zeros((2, 3, 5, 7), dtype=np.float32)
    right = np.zeros((2, 3, 7, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(batched_matmul, platform_target="trn1")[2, 3], left, right)
