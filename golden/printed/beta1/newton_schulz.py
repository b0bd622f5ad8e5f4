import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def newton_schulz(matrix: nt.tensor[[12, 6], np.float32]):
    x = nl.load(matrix)
    for _ in nl.sequential_range(4):
        matmul_result = nisa.nc_matmul(x, x)
        gram = nl.copy(matmul_result)
        multiply_result = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=1.5, reverse0=True)
        transposed = nisa.nc_transpose(x)
        matmul_result_1 = nisa.nc_matmul(transposed, gram)
        multiply_result_1 = nisa.tensor_scalar(data=matmul_result_1, op0=nl.multiply, operand0=0.5, reverse0=True)
        x[...] = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.subtract)
    out = nl.ndarray((12, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=x)
    return out


if __name__ == "__main__":
    matrix = np.zeros((12, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(newton_schulz, platform_target="trn1"), matrix)
