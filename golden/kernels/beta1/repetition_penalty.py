"""Makes tokens that have appeared less likely, by a predicated copy."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def repetition_penalty(logits, was_seen):
    tile = nl.load(logits)
    lowered = nl.minimum(tile * 1.3, tile / 1.3)
    nisa.tensor_copy_predicated(src=lowered, dst=tile, predicate=nl.load(was_seen))
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nl.store(out, tile)
    return out


def reference(logits, was_seen):
    return np.where(was_seen, np.where(logits > 0, logits / 1.3, logits * 1.3), logits)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    repetition_penalty(random.standard_normal((4, 20), np.float32), random.integers(0, 2, (4, 20), np.uint8))
