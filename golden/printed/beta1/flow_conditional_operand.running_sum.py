import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def running_sum(x: nt.tensor[[8, 48], np.float32]):
    sums = nl.ndarray((8, 48), dtype=np.float32, buffer=nl.shared_hbm)
    ones = nl.ones((8, 16), dtype=np.float32)
    last = nl.ndarray((8, 1), dtype=np.float32)
    for i in nl.sequential_range(3):
        part = nl.load(x[:, nl.ds(16 * i, 16)])
        initial = nl.ndarray((8, 1), dtype=np.float32)
        if i >= 1:
            initial[...] = nl.copy(last)
        else:
            initial[...] = nisa.memset(shape=(8, 1), value=0, dtype=np.float32)
        scanned = nisa.tensor_tensor_scan(data0=ones, data1=part, initial=initial, op0=nl.multiply, op1=nl.add)
        last[...] = nl.copy(scanned[:, 15])
        nl.store(sums[:, nl.ds(16 * i, 16)], value=scanned)
    return sums


if __name__ == "__main__":
    x = np.zeros((8, 48), dtype=np.float32)
    nki.simulate_kernel(nki.jit(running_sum, platform_target="trn1"), x)
