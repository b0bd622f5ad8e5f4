import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def graph_convolution(features: nt.tensor[[10, 4], np.float32], sources: nt.tensor[[24, 1], np.int32], targets: nt.tensor[[24, 1], np.int32]):
    f4 = nl.arange(4)[None, :]
    out = nl.ndarray((10, 4), dtype=np.float32, buffer=nl.shared_hbm)
    features_tile = nl.load(features)
    nl.store(out, value=features_tile)
    for block in nl.sequential_range(3):
        sources_tile = nl.load(sources[nl.ds(8 * block, 8), 0])
        features_tile_1 = nl.load(features[sources_tile, f4])
        messages = nisa.activation(op=nl.relu, data=features_tile_1)
        targets_tile = nl.load(targets[nl.ds(8 * block, 8), 0])
        nl.atomic_rmw(out[targets_tile, f4], value=messages, op=np.add)
    return out


if __name__ == "__main__":
    features = np.zeros((10, 4), dtype=np.float32)
    sources = np.zeros((24, 1), dtype=np.int32)
    targets = np.zeros((24, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(graph_convolution, platform_target="trn1"), features, sources, targets)
