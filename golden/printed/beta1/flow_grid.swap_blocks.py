import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def swap_blocks(x: nt.tensor[[4, 3, 8, 16], np.float32]):
    row = nl.program_id(0)
    column = nl.program_id(1)
    swapped = nl.ndarray((3, 4, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    block = nl.load(x[row, column, :, :])
    add_result = nisa.tensor_scalar(data=block, op0=nl.add, operand0=3 * row)
    add_result_1 = nisa.tensor_scalar(data=add_result, op0=nl.add, operand0=column)
    nl.store(swapped[column, row, :, :], value=add_result_1)
    return swapped


if __name__ == "__main__":
    x = np.zeros((4, 3, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(swap_blocks, platform_target="trn1")[nl.spmd_dim(nl.nc(2), 2), 3], x)
