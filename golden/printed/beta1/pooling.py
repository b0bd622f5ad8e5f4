import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def pooling(images: nt.tensor[[8, 9, 11], np.float32]):
    p8_5d = nl.arange(8)[:, None, None, None, None]
    x4_5d = nl.arange(4)[None, :, None, None, None]
    y5_5d = nl.arange(5)[None, None, :, None, None]
    z3_5d = nl.arange(3)[None, None, None, :, None]
    w3_5d = nl.arange(3)[None, None, None, None, :]
    x = nl.load(images)
    largest = nisa.tensor_reduce(nl.maximum, data=x[p8_5d, 2 * x4_5d + z3_5d, 2 * y5_5d + w3_5d], axis=[3, 4])
    average_sum = nisa.tensor_reduce(nl.add, data=x[p8_5d, 2 * x4_5d + z3_5d, 2 * y5_5d + w3_5d], axis=[3, 4])
    average = nisa.tensor_scalar(data=average_sum, op0=nl.multiply, operand0=0.1111111111111111)
    largest_out = nl.ndarray((8, 4, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(largest_out, value=largest)
    average_out = nl.ndarray((8, 4, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(average_out, value=average)
    return largest_out, average_out


if __name__ == "__main__":
    images = np.zeros((8, 9, 11), dtype=np.float32)
    nki.simulate_kernel(nki.jit(pooling, platform_target="trn1"), images)
