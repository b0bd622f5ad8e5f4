import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def haar_wavelet(x: nt.tensor[[4, 16], np.float32]):
    out = nl.ndarray((4, 16), dtype=np.float32, buffer=nl.shared_hbm)
    level = nl.load(x)
    subtract_result = nisa.tensor_tensor(level[:, 0:15:2], level[:, 1:16:2], op=nl.subtract)
    multiply_result = nisa.tensor_scalar(data=subtract_result, op0=nl.multiply, operand0=0.5)
    nl.store(out[:, 8:16], value=multiply_result)
    add_result = nisa.tensor_tensor(level[:, 0:15:2], level[:, 1:16:2], op=nl.add)
    level_1 = nisa.tensor_scalar(data=add_result, op0=nl.multiply, operand0=0.5)
    subtract_result_1 = nisa.tensor_tensor(level_1[:, 0:7:2], level_1[:, 1:8:2], op=nl.subtract)
    multiply_result_1 = nisa.tensor_scalar(data=subtract_result_1, op0=nl.multiply, operand0=0.5)
    nl.store(out[:, 4:8], value=multiply_result_1)
    add_result_1 = nisa.tensor_tensor(level_1[:, 0:7:2], level_1[:, 1:8:2], op=nl.add)
    level_2 = nisa.tensor_scalar(data=add_result_1, op0=nl.multiply, operand0=0.5)
    subtract_result_2 = nisa.tensor_tensor(level_2[:, 0:3:2], level_2[:, 1:4:2], op=nl.subtract)
    multiply_result_2 = nisa.tensor_scalar(data=subtract_result_2, op0=nl.multiply, operand0=0.5)
    nl.store(out[:, 2:4], value=multiply_result_2)
    add_result_2 = nisa.tensor_tensor(level_2[:, 0:3:2], level_2[:, 1:4:2], op=nl.add)
    level_3 = nisa.tensor_scalar(data=add_result_2, op0=nl.multiply, operand0=0.5)
    subtract_result_3 = nisa.tensor_tensor(level_3[:, 0], level_3[:, 1], op=nl.subtract)
    multiply_result_3 = nisa.tensor_scalar(data=subtract_result_3, op0=nl.multiply, operand0=0.5)
    nl.store(out[:, 1], value=multiply_result_3)
    add_result_3 = nisa.tensor_tensor(level_3[:, 0], level_3[:, 1], op=nl.add)
    level_4 = nisa.tensor_scalar(data=add_result_3, op0=nl.multiply, operand0=0.5)
    nl.store(out[:, 0], value=level_4)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(haar_wavelet, platform_target="trn1"), x)
