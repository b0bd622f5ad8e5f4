import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def odd_even_sort(x: nt.tensor[[6, 8], np.float32]):
    tile = nl.load(x)
    for phase in nl.sequential_range(8):
        if phase % 2 == 0:
            smaller = nisa.tensor_tensor(tile[:, 0:7:2], tile[:, 1:8:2], op=nl.minimum)
            tile[:, 1:8:2] = nisa.tensor_tensor(tile[:, 0:7:2], tile[:, 1:8:2], op=nl.maximum)
            tile[:, 0:7:2] = nl.copy(smaller)
        else:
            smaller = nisa.tensor_tensor(tile[:, 1:6:2], tile[:, 2:7:2], op=nl.minimum)
            tile[:, 2:7:2] = nisa.tensor_tensor(tile[:, 1:6:2], tile[:, 2:7:2], op=nl.maximum)
            tile[:, 1:6:2] = nl.copy(smaller)
    out = nl.ndarray((6, 8), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=tile)
    return out


if __name__ == "__main__":
    x = np.zeros((6, 8), dtype=np.float32)
    nki.simulate_kernel(nki.jit(odd_even_sort, platform_target="trn1"), x)
