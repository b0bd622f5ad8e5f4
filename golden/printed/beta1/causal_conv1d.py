import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def causal_conv1d(x: nt.tensor[[6, 20], np.float32], taps: nt.tensor[[6, 4], np.float32]):
    padded = nl.zeros((6, 23), dtype=np.float32)
    weights = nl.load(taps)
    total = nl.zeros((6, 20), dtype=np.float32)
    padded[:, 3:23] = nl.load(x)
    for tap in nl.sequential_range(4):
        multiply_result = nisa.tensor_scalar(data=padded[:, nl.ds(tap, 20)], op0=nl.multiply, operand0=weights[:, tap])
        total[...] = nisa.tensor_tensor(total, multiply_result, op=nl.add)
    out = nl.ndarray((6, 20), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=total)
    return out


if __name__ == "__main__":
    x = np.zeros((6, 20), dtype=np.float32)
    taps = np.zeros((6, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(causal_conv1d, platform_target="trn1"), x, taps)
