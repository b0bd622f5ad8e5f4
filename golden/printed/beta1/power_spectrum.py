import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def power_spectrum(frames: nt.tensor[[8, 6], np.float32]):
    p8 = nl.arange(8)[:, None]
    f5 = nl.arange(5)[None, :]
    iota_result = nisa.iota(p8 + 0 * f5, dtype=np.float32)
    iota_result_1 = nisa.iota(f5 + 0 * p8, dtype=np.float32)
    multiply_result = nisa.tensor_tensor(iota_result, iota_result_1, op=nl.multiply)
    turns = nl.mod(multiply_result, 8.0, dtype=np.float32)
    multiply_result_1 = nisa.tensor_scalar(data=turns, op0=nl.multiply, operand0=0.7853981633974483)
    angles = nisa.tensor_scalar(data=multiply_result_1, op0=nl.subtract, operand0=3.141592653589793)
    signal = nl.load(frames)
    cos_result = nl.cos(angles)
    matmul_result = nisa.nc_matmul(cos_result, signal)
    square_result = nisa.activation(op=nl.square, data=matmul_result)
    sin_result = nisa.activation(op=nl.sin, data=angles)
    matmul_result_1 = nisa.nc_matmul(sin_result, signal)
    square_result_1 = nisa.activation(op=nl.square, data=matmul_result_1)
    power = nisa.tensor_tensor(square_result, square_result_1, op=nl.add)
    out = nl.ndarray((5, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=power)
    return out


if __name__ == "__main__":
    frames = np.zeros((8, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(power_spectrum, platform_target="trn1"), frames)
