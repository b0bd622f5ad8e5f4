import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def conjugate_gradient(matrix: nt.tensor[[4, 4], np.float32], wanted: nt.tensor[[6, 4], np.float32]):
    a = nl.load(matrix)
    residual = nl.load(wanted)
    x = nl.zeros((6, 4), dtype=np.float32)
    direction = nl.copy(residual)
    for _ in nl.sequential_range(4):
        image_transposed = nisa.nc_transpose(direction)
        image = nisa.nc_matmul(image_transposed, a)
        multiply_result = nisa.tensor_tensor(residual, residual, op=nl.multiply)
        before = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[1], keepdims=True)
        multiply_result_1 = nisa.tensor_tensor(direction, image, op=nl.multiply)
        add_result = nisa.tensor_reduce(nl.add, data=multiply_result_1, axis=[1], keepdims=True)
        stride = nl.divide(before, add_result, dtype=np.float32)
        multiply_result_2 = nisa.tensor_scalar(data=direction, op0=nl.multiply, operand0=stride)
        x[...] = nisa.tensor_tensor(x, multiply_result_2, op=nl.add)
        multiply_result_3 = nisa.tensor_scalar(data=image, op0=nl.multiply, operand0=stride)
        residual[...] = nisa.tensor_tensor(residual, multiply_result_3, op=nl.subtract)
        multiply_result_4 = nisa.tensor_tensor(residual, residual, op=nl.multiply)
        add_result_1 = nisa.tensor_reduce(nl.add, data=multiply_result_4, axis=[1], keepdims=True)
        divide_result = nl.divide(add_result_1, before, dtype=np.float32)
        multiply_result_5 = nisa.tensor_scalar(data=direction, op0=nl.multiply, operand0=divide_result)
        direction[...] = nisa.tensor_tensor(residual, multiply_result_5, op=nl.add)
    out = nl.ndarray((6, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=x)
    return out


if __name__ == "__main__":
    matrix = np.zeros((4, 4), dtype=np.float32)
    wanted = np.zeros((6, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(conjugate_gradient, platform_target="trn1"), matrix, wanted)
