import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def quaternion_product(left: nt.tensor[[8, 4], np.float32], right: nt.tensor[[8, 4], np.float32]):
    a = nl.load(left)
    b = nl.load(right)
    product = nl.zeros((8, 4), dtype=np.float32)
    multiply_result = nisa.tensor_tensor(a[:, 0], b[:, 0], op=nl.multiply)
    product[:, 0] = nisa.tensor_tensor(product[:, 0], multiply_result, op=nl.add)
    multiply_result_1 = nisa.tensor_tensor(a[:, 1], b[:, 1], op=nl.multiply)
    product[:, 0] = nisa.tensor_tensor(product[:, 0], multiply_result_1, op=nl.subtract)
    multiply_result_2 = nisa.tensor_tensor(a[:, 2], b[:, 2], op=nl.multiply)
    product[:, 0] = nisa.tensor_tensor(product[:, 0], multiply_result_2, op=nl.subtract)
    multiply_result_3 = nisa.tensor_tensor(a[:, 3], b[:, 3], op=nl.multiply)
    product[:, 0] = nisa.tensor_tensor(product[:, 0], multiply_result_3, op=nl.subtract)
    multiply_result_4 = nisa.tensor_tensor(a[:, 0], b[:, 1], op=nl.multiply)
    product[:, 1] = nisa.tensor_tensor(product[:, 1], multiply_result_4, op=nl.add)
    multiply_result_5 = nisa.tensor_tensor(a[:, 1], b[:, 0], op=nl.multiply)
    product[:, 1] = nisa.tensor_tensor(product[:, 1], multiply_result_5, op=nl.add)
    multiply_result_6 = nisa.tensor_tensor(a[:, 2], b[:, 3], op=nl.multiply)
    product[:, 1] = nisa.tensor_tensor(product[:, 1], multiply_result_6, op=nl.add)
    multiply_result_7 = nisa.tensor_tensor(a[:, 3], b[:, 2], op=nl.multiply)
    product[:, 1] = nisa.tensor_tensor(product[:, 1], multiply_result_7, op=nl.subtract)
    multiply_result_8 = nisa.tensor_tensor(a[:, 0], b[:, 2], op=nl.multiply)
    product[:, 2] = nisa.tensor_tensor(product[:, 2], multiply_result_8, op=nl.add)
    multiply_result_9 = nisa.tensor_tensor(a[:, 1], b[:, 3], op=nl.multiply)
    product[:, 2] = nisa.tensor_tensor(product[:, 2], multiply_result_9, op=nl.subtract)
    multiply_result_10 = nisa.tensor_tensor(a[:, 2], b[:, 0], op=nl.multiply)
    product[:, 2] = nisa.tensor_tensor(product[:, 2], multiply_result_10, op=nl.add)
    multiply_result_11 = nisa.tensor_tensor(a[:, 3], b[:, 1], op=nl.multiply)
    product[:, 2] = nisa.tensor_tensor(product[:, 2], multiply_result_11, op=nl.add)
    multiply_result_12 = nisa.tensor_tensor(a[:, 0], b[:, 3], op=nl.multiply)
    product[:, 3] = nisa.tensor_tensor(product[:, 3], multiply_result_12, op=nl.add)
    multiply_result_13 = nisa.tensor_tensor(a[:, 1], b[:, 2], op=nl.multiply)
    product[:, 3] = nisa.tensor_tensor(product[:, 3], multiply_result_13, op=nl.add)
    multiply_result_14 = nisa.tensor_tensor(a[:, 2], b[:, 1], op=nl.multiply)
    product[:, 3] = nisa.tensor_tensor(product[:, 3], multiply_result_14, op=nl.subtract)
    multiply_result_15 = nisa.tensor_tensor(a[:, 3], b[:, 0], op=nl.multiply)
    product[:, 3] = nisa.tensor_tensor(product[:, 3], multiply_result_15, op=nl.add)
    out = nl.ndarray((8, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=product)
    return out


if __name__ == "__main__":
    left = np.zeros((8, 4), dtype=np.float32)
    right = np.zeros((8, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(quaternion_product, platform_target="trn1"), left, right)
