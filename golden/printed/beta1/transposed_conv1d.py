import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def transposed_conv1d(x: nt.tensor[[4, 9], np.float32], taps: nt.tensor[[4, 3], np.float32]):
    p4 = nl.arange(4)[:, None]
    f9 = nl.arange(9)[None, :]
    signal = nl.load(x)
    weights = nl.load(taps)
    total = nl.zeros((4, 19), dtype=np.float32)
    for tap in nl.sequential_range(3):
        multiply_result = nisa.tensor_scalar(data=signal, op0=nl.multiply, operand0=weights[:, tap])
        total[p4, tap + 2 * f9] = nisa.tensor_tensor(total[p4, tap + 2 * f9], multiply_result, op=nl.add)
    out = nl.ndarray((4, 19), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=total)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 9), dtype=np.float32)
    taps = np.zeros((4, 3), dtype=np.float32)
    nki.simulate_kernel(nki.jit(transposed_conv1d, platform_target="trn1"), x, taps)
