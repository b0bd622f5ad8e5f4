import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def shortest_paths(lengths: nt.tensor[[7, 7], np.float32]):
    out = nl.ndarray((7, 7), dtype=np.float32, buffer=nl.shared_hbm)
    known = nl.load(lengths)
    nl.store(out, value=known)
    for via in nl.sequential_range(7):
        out_tile = nl.load(out[nl.ds(via, 1), :])
        add_result = nisa.tensor_scalar(data=out_tile.broadcast_to((7, 7)), op0=nl.add, operand0=known[:, via])
        known[...] = nisa.tensor_tensor(known, add_result, op=nl.minimum)
        nl.store(out, value=known)
    return out


if __name__ == "__main__":
    lengths = np.zeros((7, 7), dtype=np.float32)
    nki.simulate_kernel(nki.jit(shortest_paths, platform_target="trn1"), lengths)
