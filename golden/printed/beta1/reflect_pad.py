import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def reflect_pad(x: nt.tensor[[4, 10], np.float32]):
    p4 = nl.arange(4)[:, None]
    f3 = nl.arange(3)[None, :]
    tile = nl.load(x)
    padded = nl.ndarray((4, 16), dtype=np.float32)
    padded[:, 3:13] = nl.copy(tile)
    padded[:, 0:3] = nl.copy(tile[p4, 3 - f3])
    padded[:, 13:16] = nl.copy(tile[p4, 8 - f3])
    out = nl.ndarray((4, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=padded)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(reflect_pad, platform_target="trn1"), x)
