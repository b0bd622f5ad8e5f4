"""Each core takes half of the contraction, and one of them stores the sum."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def two_core_matmul(left, right):
    core = nl.program_id(0)
    mine, theirs = (
        nl.copy(nl.matmul(nl.load(left[core]), nl.load(right[core]), transpose_x=True)),
        nl.ndarray((6, 7), nl.float32),
    )
    nisa.sendrecv(mine, theirs, 1 - core, 1 - core, pipe_id=0)
    out = nl.ndarray(mine.shape, mine.dtype, buffer=nl.shared_hbm)
    if core == 0:
        nl.store(out, nl.add(mine, theirs))
    return out


def reference(left, right):
    return left.reshape(32, 6).T @ right.reshape(32, 7)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    two_core_matmul[2](random.standard_normal((2, 16, 6), np.float32), random.standard_normal((2, 16, 7), np.float32))
