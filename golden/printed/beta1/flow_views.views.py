import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def views(x: nt.tensor[[8, 16], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    mixed = nl.ndarray((2, 4, 8), dtype=np.float32, buffer=nl.shared_hbm)
    high_halves = nl.ndarray((8, 16), dtype=np.uint16, buffer=nl.shared_hbm)
    tile = nl.load(x)
    total = nisa.tensor_tensor(tile.reshape((8, 8, 2))[:, :, 0], tile[p8, 15 - 2 * f8], op=nl.add)
    x_tile = nl.load(x[0:1, 0:8])
    multiply_result = nisa.tensor_tensor(total, x_tile.broadcast_to((8, 8)), op=nl.multiply)
    nl.store(mixed.reshape((8, 8)), value=multiply_result)
    nl.store(high_halves, value=tile.view(np.uint16)[:, 1:32:2])
    return mixed, high_halves


if __name__ == "__main__":
    x = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(views, platform_target="trn1"), x)
