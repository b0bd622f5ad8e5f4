import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sequence_bounds(segments: nt.tensor[[1, 10], np.int32]):
    segments_tile = nl.load(segments)
    bounds = nisa.sequence_bounds(segment_ids=segments_tile)
    out = nl.ndarray((1, 2, 10), dtype=np.int32, buffer=nl.shared_hbm)
    nl.store(out, value=bounds)
    return out


if __name__ == "__main__":
    segments = np.zeros((1, 10), dtype=np.int32)
    nki.simulate_kernel(nki.jit(sequence_bounds, platform_target="trn1"), segments)
