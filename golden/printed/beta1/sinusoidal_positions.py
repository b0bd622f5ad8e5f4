import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sinusoidal_positions(x: nt.tensor[[4, 12], np.float32]):
    p4 = nl.arange(4)[:, None]
    f6 = nl.arange(6)[None, :]
    iota_result = nisa.iota(f6 + 0 * p4, dtype=np.float32)
    rates = nisa.activation(op=nl.exp, data=iota_result, scale=-0.7)
    iota_result_1 = nisa.iota(p4 + 0 * f6, dtype=np.float32)
    angles = nisa.tensor_tensor(iota_result_1, rates, op=nl.multiply)
    coded = nl.load(x)
    sin_result = nisa.activation(op=nl.sin, data=angles)
    coded[:, 0:6] = nisa.tensor_tensor(coded[:, 0:6], sin_result, op=nl.add)
    cos_result = nl.cos(angles)
    coded[:, 6:12] = nisa.tensor_tensor(coded[:, 6:12], cos_result, op=nl.add)
    out = nl.ndarray((4, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=coded)
    return out


if __name__ == "__main__":
    x = np.zeros((4, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(sinusoidal_positions, platform_target="trn1"), x)
