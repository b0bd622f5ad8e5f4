import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tridiagonal_solve(bands: nt.tensor[[3, 4, 6], np.float32], wanted: nt.tensor[[4, 6], np.float32]):
    below = nl.load(bands[0, :, :])
    middle = nl.load(bands[1, :, :])
    above = nl.load(bands[2, :, :])
    x = nl.load(wanted)
    for i in nl.sequential_range(1, 6):
        ratio = nl.divide(below[:, i], middle[:, i - 1], dtype=np.float32)
        multiply_result = nisa.tensor_tensor(ratio, above[:, i - 1], op=nl.multiply)
        middle[:, i] = nisa.tensor_tensor(middle[:, i], multiply_result, op=nl.subtract)
        multiply_result_1 = nisa.tensor_tensor(ratio, x[:, i - 1], op=nl.multiply)
        x[:, i] = nisa.tensor_tensor(x[:, i], multiply_result_1, op=nl.subtract)
    for i in nl.sequential_range(5, -1, -1):
        if i < 5:
            multiply_result = nisa.tensor_tensor(above[:, i], x[:, i + 1], op=nl.multiply)
            x[:, i] = nisa.tensor_tensor(x[:, i], multiply_result, op=nl.subtract)
        x[:, i] = nl.divide(x[:, i], middle[:, i])
    out = nl.ndarray((4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=x)
    return out


if __name__ == "__main__":
    bands = np.zeros((3, 4, 6), dtype=np.float32)
    wanted = np.zeros((4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tridiagonal_solve, platform_target="trn1"), bands, wanted)
