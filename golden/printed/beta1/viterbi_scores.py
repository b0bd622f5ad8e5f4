import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def viterbi_scores(emissions: nt.tensor[[5, 7], np.float32], transitions: nt.tensor[[5, 5], np.float32]):
    moves = nl.load(transitions)
    seen = nl.load(emissions)
    best = nl.zeros((5, 1), dtype=np.float32)
    for t in nl.sequential_range(7):
        add_result = nisa.tensor_scalar(data=moves, op0=nl.add, operand0=best)
        arriving = nisa.tensor_partition_reduce(nl.maximum, data=add_result)
        transpose_result = nisa.nc_transpose(arriving)
        best[...] = nisa.tensor_tensor(transpose_result, seen[:, t], op=nl.add)
    out = nl.ndarray((5, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=best)
    return out


if __name__ == "__main__":
    emissions = np.zeros((5, 7), dtype=np.float32)
    transitions = np.zeros((5, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(viterbi_scores, platform_target="trn1"), emissions, transitions)
