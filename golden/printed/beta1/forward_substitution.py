import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def forward_substitution(lower: nt.tensor[[4, 5, 5], np.float32], wanted: nt.tensor[[4, 5], np.float32]):
    a = nl.load(lower)
    x = nl.load(wanted)
    for i in nl.sequential_range(5):
        for j in nl.sequential_range(i):
            multiply_result = nisa.tensor_tensor(a[:, i, j], x[:, j], op=nl.multiply)
            x[:, i] = nisa.tensor_tensor(x[:, i], multiply_result, op=nl.subtract)
        x[:, i] = nl.divide(x[:, i], a[:, i, i])
    out = nl.ndarray((4, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=x)
    return out


if __name__ == "__main__":
    lower = np.zeros((4, 5, 5), dtype=np.float32)
    wanted = np.zeros((4, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(forward_substitution, platform_target="trn1"), lower, wanted)
