import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def shrunken_sum(x: nt.tensor[[9, 1, 16], np.float32], count: nt.tensor[[1, 1], np.int32]):
    result = nl.ndarray((1, 16), dtype=np.float32, buffer=nl.shared_hbm)
    total = nl.zeros((1, 16), dtype=np.float32)
    used = nl.load(count)
    for i in nl.sequential_range(nt.scalar(used)):
        x_tile = nl.load(x[i, :, :])
        total[...] = nisa.tensor_tensor(total, x_tile, op=nl.add)
    again = nt.scalar(True)
    while again:
        total[...] = nisa.tensor_scalar(data=total, op0=nl.multiply, operand0=0.5)
        largest = nisa.tensor_reduce(nl.maximum, data=total, axis=[1])
        greater_equal_result = nisa.tensor_scalar(data=largest, op0=np.greater_equal, operand0=1.0, dtype=np.int32)
        again = nt.scalar(greater_equal_result)
    nl.store(result, value=total)
    return result


if __name__ == "__main__":
    x = np.zeros((9, 1, 16), dtype=np.float32)
    count = np.zeros((1, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(shrunken_sum, platform_target="trn1"), x, count)
