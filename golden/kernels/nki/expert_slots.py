"""Each token's place in its expert's queue, from a product with a strict triangle."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def expert_slots(choices):
    experts, earlier = nl.ndarray((16, 4), nl.float32), nl.ones((16, 16), nl.float32)
    nisa.iota(experts, [[1, 4]])
    one_hot = nl.equal(experts, nl.load(choices, dtype=nl.float32), dtype=nl.float32)
    nisa.affine_select(earlier, [[1, 16]], -1, earlier, 0.0, nl.greater_equal, offset=-1)
    slot = nl.sum(
        nl.multiply(nl.matmul(earlier, one_hot, transpose_x=True), one_hot), axis=1, dtype=nl.int32, keepdims=True
    )
    out = nl.ndarray(slot.shape, slot.dtype, buffer=nl.shared_hbm)
    nl.store(out, slot)
    return out


def reference(choices):
    return np.array([[(choices[:token] == choices[token]).sum()] for token in range(16)])


if __name__ == "__main__":
    expert_slots(np.random.default_rng(0).integers(0, 4, (16, 1), np.int32))
