import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def welford(samples: nt.tensor[[10, 6, 4], np.float32]):
    count = nl.zeros((6, 1), dtype=np.float32)
    mean = nl.zeros((6, 4), dtype=np.float32)
    spread = nl.zeros((6, 4), dtype=np.float32)
    for i in nl.sequential_range(10):
        x = nl.load(samples[i, :, :])
        count[...] = nisa.tensor_scalar(data=count, op0=nl.add, operand0=1.0)
        surprise = nisa.tensor_tensor(x, mean, op=nl.subtract)
        divide_result = nl.divide(surprise, count, dtype=np.float32)
        mean[...] = nisa.tensor_tensor(mean, divide_result, op=nl.add)
        subtract_result = nisa.tensor_tensor(x, mean, op=nl.subtract)
        multiply_result = nisa.tensor_tensor(surprise, subtract_result, op=nl.multiply)
        spread[...] = nisa.tensor_tensor(spread, multiply_result, op=nl.add)
    variance = nl.divide(spread, count, dtype=np.float32)
    mean_out = nl.ndarray((6, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(mean_out, value=mean)
    variance_out = nl.ndarray((6, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(variance_out, value=variance)
    return mean_out, variance_out


if __name__ == "__main__":
    samples = np.zeros((10, 6, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(welford, platform_target="trn1"), samples)
