"""Directives on the kernel, on a loop and around statements."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.compiler.enable_stack_allocator
@nki.compiler.skip_middle_end_transformations
@nki.jit(experimental_flags="enable-mutable-parameter", platform_target="trn2")
def exponentials(x):
    result = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for i in nl.sequential_range(x.shape[0], directives=nki.compiler.multi_buffer(2)):
        with nki.compiler.allocation_scope():
            tile = nl.load(x[i])
            with nki.compiler.no_reorder():
                nl.store(result[i], nl.exp(tile))
    return result


def reference(x):
    return np.exp(x)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    exponentials(random.random((3, 8, 16), np.float32))
