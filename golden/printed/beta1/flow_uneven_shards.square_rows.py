import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def square_rows(x: nt.tensor[[11, 16], np.float32]):
    shard = nl.program_id(0)
    squares = nl.ndarray((11, 16), dtype=np.float32, buffer=nl.shared_hbm)
    if shard == 0:
        tile = nl.load(x[0:5, :])
        square_result = nisa.activation(op=nl.square, data=tile)
        nl.store(squares[0:5, :], value=square_result)
    if shard == 1:
        tile = nl.load(x[5:11, :])
        square_result = nisa.activation(op=nl.square, data=tile)
        nl.store(squares[5:11, :], value=square_result)
    return squares


if __name__ == "__main__":
    x = np.zeros((11, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(square_rows, platform_target="trn1")[nl.nc(2)], x)
