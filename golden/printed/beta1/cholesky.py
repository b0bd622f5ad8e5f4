import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def cholesky(matrices: nt.tensor[[6, 4, 4], np.float32]):
    a = nl.load(matrices)
    factor = nl.zeros((6, 4, 4), dtype=np.float32)
    rsqrt_result = nisa.activation(op=nl.rsqrt, data=a[:, 0, 0])
    factor[:, :, 0] = nisa.tensor_scalar(data=a[:, :, 0], op0=nl.multiply, operand0=rsqrt_result)
    multiply_result = nisa.tensor_scalar(data=factor[:, 1:4, 0], op0=nl.multiply, operand0=factor[:, 1, 0])
    a[:, 1:4, 1] = nisa.tensor_tensor(a[:, 1:4, 1], multiply_result, op=nl.subtract)
    multiply_result_1 = nisa.tensor_scalar(data=factor[:, 2:4, 0], op0=nl.multiply, operand0=factor[:, 2, 0])
    a[:, 2:4, 2] = nisa.tensor_tensor(a[:, 2:4, 2], multiply_result_1, op=nl.subtract)
    multiply_result_2 = nisa.tensor_tensor(factor[:, 3, 0], factor[:, 3, 0], op=nl.multiply)
    a[:, 3, 3] = nisa.tensor_tensor(a[:, 3, 3], multiply_result_2, op=nl.subtract)
    rsqrt_result_1 = nisa.activation(op=nl.rsqrt, data=a[:, 1, 1])
    factor[:, 1:4, 1] = nisa.tensor_scalar(data=a[:, 1:4, 1], op0=nl.multiply, operand0=rsqrt_result_1)
    multiply_result_3 = nisa.tensor_scalar(data=factor[:, 2:4, 1], op0=nl.multiply, operand0=factor[:, 2, 1])
    a[:, 2:4, 2] = nisa.tensor_tensor(a[:, 2:4, 2], multiply_result_3, op=nl.subtract)
    multiply_result_4 = nisa.tensor_tensor(factor[:, 3, 1], factor[:, 3, 1], op=nl.multiply)
    a[:, 3, 3] = nisa.tensor_tensor(a[:, 3, 3], multiply_result_4, op=nl.subtract)
    rsqrt_result_2 = nisa.activation(op=nl.rsqrt, data=a[:, 2, 2])
    factor[:, 2:4, 2] = nisa.tensor_scalar(data=a[:, 2:4, 2], op0=nl.multiply, operand0=rsqrt_result_2)
    multiply_result_5 = nisa.tensor_tensor(factor[:, 3, 2], factor[:, 3, 2], op=nl.multiply)
    a[:, 3, 3] = nisa.tensor_tensor(a[:, 3, 3], multiply_result_5, op=nl.subtract)
    rsqrt_result_3 = nisa.activation(op=nl.rsqrt, data=a[:, 3, 3])
    factor[:, 3, 3] = nisa.tensor_tensor(a[:, 3, 3], rsqrt_result_3, op=nl.multiply)
    out = nl.ndarray((6, 4, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=factor)
    return out


if __name__ == "__main__":
    matrices = np.zeros((6, 4, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(cholesky, platform_target="trn1"), matrices)
