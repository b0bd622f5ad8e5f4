import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def kahan_sum(terms: nt.tensor[[9, 4, 6], np.float32]):
    total = nl.zeros((4, 6), dtype=np.float32)
    lost = nl.zeros((4, 6), dtype=np.float32)
    for i in nl.sequential_range(9):
        terms_tile = nl.load(terms[i, :, :])
        term = nisa.tensor_tensor(terms_tile, lost, op=nl.subtract)
        larger = nisa.tensor_tensor(total, term, op=nl.add)
        subtract_result = nisa.tensor_tensor(larger, total, op=nl.subtract)
        lost[...] = nisa.tensor_tensor(subtract_result, term, op=nl.subtract)
        total[...] = nl.copy(larger)
    subtract_result = nisa.tensor_scalar(data=total, op0=nl.subtract, operand0=1048576.0)
    gained = nisa.tensor_tensor(subtract_result, lost, op=nl.subtract)
    out = nl.ndarray((4, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=gained)
    return out


if __name__ == "__main__":
    terms = np.zeros((9, 4, 6), dtype=np.float32)
    nki.simulate_kernel(nki.jit(kahan_sum, platform_target="trn1"), terms)
