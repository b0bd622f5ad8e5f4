import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def game_of_life(boards: nt.tensor[[3, 8, 8], np.uint8]):
    p3_5d = nl.arange(3)[:, None, None, None, None]
    x6_5d = nl.arange(6)[None, :, None, None, None]
    y6_5d = nl.arange(6)[None, None, :, None, None]
    z3_5d = nl.arange(3)[None, None, None, :, None]
    w3_5d = nl.arange(3)[None, None, None, None, :]
    cells = nl.load(boards)
    crowd = nisa.tensor_reduce(nl.add, data=cells[p3_5d, x6_5d + z3_5d, y6_5d + w3_5d], axis=[3, 4])
    equal_result = nisa.tensor_scalar(data=crowd, op0=np.equal, operand0=4, dtype=np.bool_)
    stays = nisa.tensor_tensor(equal_result, cells[:, 1:7, 1:7], op=nl.logical_and, dtype=np.bool_)
    equal_result_1 = nisa.tensor_scalar(data=crowd, op0=np.equal, operand0=3, dtype=np.bool_)
    alive = nisa.tensor_tensor(equal_result_1, stays, op=nl.logical_or, dtype=np.uint8)
    out = nl.ndarray((3, 6, 6), dtype=np.uint8, buffer=nl.shared_hbm)
    nl.store(out, value=alive)
    return out


if __name__ == "__main__":
    boards = np.zeros((3, 8, 8), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(game_of_life, platform_target="trn1"), boards)
