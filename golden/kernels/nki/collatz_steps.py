"""Two nested conditions as selects, in a loop that the device ends when every number is 1."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def collatz_steps(start):
    numbers, steps = nl.load(start), nl.zeros(start.shape, nl.float32)

    def is_unfinished(flag):
        nisa.register_load(flag, nl.greater(nl.max(numbers, axis=1), 1, dtype=nl.int32))
        return flag

    def advance(flag):
        is_live = nl.greater(numbers, 1, dtype=nl.uint8)
        following = nl.right_shift(numbers, 1)
        nisa.tensor_copy_predicated(
            following, nl.add(nl.multiply(numbers, 3), 1), nl.copy(nl.bitwise_and(numbers, 1), dtype=nl.uint8)
        )
        nisa.tensor_copy_predicated(numbers, following, is_live)
        nisa.tensor_tensor(steps, steps, is_live, nl.add)
        return is_unfinished(flag)

    nl.while_loop(is_unfinished(nisa.register_alloc()), advance)
    out = nl.ndarray(steps.shape, steps.dtype, buffer=nl.shared_hbm)
    nl.store(out, steps)
    return out


def reference(start):
    def count(number):
        return 0 if number == 1 else 1 + count(3 * number + 1 if number % 2 else number // 2)

    return np.vectorize(count)(start)


if __name__ == "__main__":
    collatz_steps(np.arange(1, 13, dtype=np.int32)[None])
