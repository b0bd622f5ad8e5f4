"""Message passing: gathers along each edge, and adds into the node that it points at."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def graph_convolution(features, sources, targets):
    out = nl.ndarray(features.shape, features.dtype, buffer=nl.shared_hbm)
    nl.store(out, nl.load(features))
    feature = nl.arange(features.shape[1])[None, :]
    for block in nl.sequential_range(sources.shape[0] // 8):
        edges = nl.ds(8 * block, 8)
        messages = nl.relu(nl.load(features[nl.load(sources[edges, :]), feature]))
        nl.atomic_rmw(out[nl.load(targets[edges, :]), feature], messages, np.add)
    return out


def reference(features, sources, targets):
    return features + np.eye(10)[targets[:, 0]].T @ np.maximum(features[sources[:, 0]], 0)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    graph_convolution(
        random.standard_normal((10, 4), np.float32),
        random.integers(0, 10, (24, 1), np.int32),
        random.integers(0, 10, (24, 1), np.int32),
    )
