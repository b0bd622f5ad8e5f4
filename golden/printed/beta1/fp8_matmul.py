import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def fp8_matmul(left: nt.tensor[[16, 6], np.float32], right: nt.tensor[[16, 7], np.float32]):
    left_tile = nl.load(left)
    a = nisa.tensor_scalar(data=left_tile, op0=nl.multiply, operand0=8.0, dtype=nl.float8_e4m3)
    right_tile = nl.load(right)
    b = nisa.tensor_scalar(data=right_tile, op0=nl.multiply, operand0=16.0, dtype=nl.float8_e4m3)
    matmul_result = nisa.nc_matmul(a, b)
    product = nl.divide(matmul_result, 128.0, dtype=np.float32)
    out = nl.ndarray((6, 7), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=product)
    return out


if __name__ == "__main__":
    left = np.zeros((16, 6), dtype=np.float32)
    right = np.zeros((16, 7), dtype=np.float32)
    nki.simulate_kernel(nki.jit(fp8_matmul, platform_target="trn1"), left, right)
