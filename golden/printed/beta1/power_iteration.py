import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def power_iteration(matrix: nt.tensor[[10, 10], np.float32]):
    a = nl.load(matrix)
    vector = nl.ones((10, 1), dtype=np.float32)
    for _ in nl.sequential_range(6):
        matmul_result = nisa.nc_matmul(a, vector)
        image = nl.copy(matmul_result)
        matmul_result_1 = nisa.nc_matmul(image, image)
        rsqrt_result = nisa.activation(op=nl.rsqrt, data=matmul_result_1)
        vector[...] = nisa.tensor_tensor(image, rsqrt_result.broadcast_to((10, 1)), op=nl.multiply)
    out = nl.ndarray((10, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=vector)
    return out


if __name__ == "__main__":
    matrix = np.zeros((10, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(power_iteration, platform_target="trn1"), matrix)
