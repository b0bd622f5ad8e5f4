import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def complex_matmul(left: nt.tensor[[2, 8, 5], np.float32], right: nt.tensor[[2, 8, 6], np.float32]):
    a = nl.load(left[0, :, :])
    b = nl.load(left[1, :, :])
    c = nl.load(right[0, :, :])
    d = nl.load(right[1, :, :])
    add_result = nisa.tensor_tensor(a, b, op=nl.add)
    matmul_result = nisa.nc_matmul(add_result, c)
    shared = nl.copy(matmul_result)
    add_result_1 = nisa.tensor_tensor(c, d, op=nl.add)
    matmul_result_1 = nisa.nc_matmul(b, add_result_1)
    real = nisa.tensor_tensor(shared, matmul_result_1, op=nl.subtract)
    subtract_result = nisa.tensor_tensor(d, c, op=nl.subtract)
    matmul_result_2 = nisa.nc_matmul(a, subtract_result)
    imaginary = nisa.tensor_tensor(shared, matmul_result_2, op=nl.add)
    real_out = nl.ndarray((5, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(real_out, value=real)
    imaginary_out = nl.ndarray((5, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(imaginary_out, value=imaginary)
    return real_out, imaginary_out


if __name__ == "__main__":
    left = np.zeros((2, 8, 5), dtype=np.float32)
    right = np.zeros((2, 8, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(complex_matmul, platform_target="trn1"), left, right)
