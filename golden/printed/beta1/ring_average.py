import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def ring_average(x: nt.tensor[[5, 4, 6], np.float32]):
    own = nl.program_id(0)
    out = nl.ndarray((5, 4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    x_tile = nl.load(x[(own + 4) % 5, :, :])
    x_tile_1 = nl.load(x[own, :, :])
    add_result = nisa.tensor_tensor(x_tile, x_tile_1, op=nl.add)
    x_tile_2 = nl.load(x[(own + 1) % 5, :, :])
    add_result_1 = nisa.tensor_tensor(add_result, x_tile_2, op=nl.add)
    divide_result = nl.divide(add_result_1, 3.0, dtype=np.float32)
    nl.store(out[own, :, :], value=divide_result)
    return out


if __name__ == "__main__":
    x = np.zeros((5, 4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(ring_average, platform_target="trn1")[5], x)
