import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def banded_matvec(diagonals: nt.tensor[[4, 5, 9], np.float32], x: nt.tensor[[4, 9], np.float32]):
    f9 = nl.arange(9)[None, :]
    bands = nl.load(diagonals)
    vector = nl.load(x)
    total = nl.zeros((4, 9), dtype=np.float32)
    for band in nl.sequential_range(5):
        multiply_result = nisa.tensor_tensor(bands[:, band, :], vector[:, nl.ds(band - 2, 9)], op=nl.multiply, mask=(band + f9 >= 2) & (band + f9 < 11))
        total[...] = nisa.tensor_tensor(total, multiply_result, op=nl.add, mask=(band + f9 >= 2) & (band + f9 < 11))
    out = nl.ndarray((4, 9), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=total)
    return out


if __name__ == "__main__":
    diagonals = np.zeros((4, 5, 9), dtype=np.float32)
    x = np.zeros((4, 9), dtype=np.float32)
    nki.simulate_kernel(nki.jit(banded_matvec, platform_target="trn1"), diagonals, x)
