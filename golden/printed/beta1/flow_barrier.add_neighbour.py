import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def add_neighbour(x: nt.tensor[[3, 8, 16], np.float32]):
    rank = nl.program_id(0)
    exchange = nl.ndarray((3, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    sums = nl.ndarray((3, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    own = nl.load(x[rank, :, :])
    multiply_result = nisa.tensor_scalar(data=own, op0=nl.multiply, operand0=2)
    nl.store(exchange[rank, :, :], value=multiply_result)
    nl.iterators.sync_program([])
    theirs = nl.load(exchange[(rank + 1) % 3, :, :])
    add_result = nisa.tensor_tensor(own, theirs, op=nl.add)
    nl.store(sums[rank, :, :], value=add_result)
    return sums


if __name__ == "__main__":
    x = np.zeros((3, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(add_neighbour, platform_target="trn1")[3], x)
