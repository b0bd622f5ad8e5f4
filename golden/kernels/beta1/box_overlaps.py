"""Intersection over union, for every box against every anchor."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def box_overlaps(boxes, anchors):
    own, shape = nl.load(boxes), (boxes.shape[0], anchors.shape[1])
    others = [nl.load(anchors[side : side + 1, :]).broadcast_to(shape) for side in range(4)]
    spans = [nl.relu(nl.minimum(others[a + 2], own[:, a + 2]) - nl.maximum(others[a], own[:, a])) for a in (0, 1)]
    common = spans[0] * spans[1]
    areas = (others[2] - others[0]) * (others[3] - others[1]) + (own[:, 2] - own[:, 0]) * (own[:, 3] - own[:, 1])
    overlap = common / (areas - common)
    out = nl.ndarray(overlap.shape, overlap.dtype, buffer=nl.shared_hbm)
    nl.store(out, overlap)
    return out


def reference(boxes, anchors):
    a, b = boxes[:, None], anchors.T
    common = (np.minimum(a, b)[..., 2:] - np.maximum(a, b)[..., :2]).clip(0).prod(2)
    return common / ((a[..., 2:] - a[..., :2]).prod(2) + (b[:, 2:] - b[:, :2]).prod(1) - common)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    box_overlaps(np.sort(random.random((6, 4), np.float32)), np.sort(random.random((4, 9), np.float32), axis=0))
