import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def matrix_exponential(matrix: nt.tensor[[6, 6], np.float32]):
    p6 = nl.arange(6)[:, None]
    transposed = nl.load_transpose2d(matrix)
    constant = nl.shared_identity_matrix(6, dtype=np.float32)
    identity = nl.load(constant)
    series = nl.copy(identity)
    for term in nl.sequential_range(12, 0, -1):
        divisor = nisa.iota(term + 0 * p6, dtype=np.float32)
        matmul_result = nisa.nc_matmul(transposed, series)
        divide_result = nl.divide(matmul_result, divisor, dtype=np.float32)
        series[...] = nisa.tensor_tensor(identity, divide_result, op=nl.add)
    out = nl.ndarray((6, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=series)
    return out


if __name__ == "__main__":
    matrix = np.zeros((6, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(matrix_exponential, platform_target="trn1"), matrix)
