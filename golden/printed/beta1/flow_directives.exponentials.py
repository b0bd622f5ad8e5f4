import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@nki.compiler.enable_stack_allocator
@nki.compiler.skip_middle_end_transformations
@trace
def exponentials(x: nt.tensor[[3, 8, 16], np.float32]):
    result = nl.ndarray((3, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    for i in nl.sequential_range(3, directives=nki.compiler.multi_buffer(factor=2)):
        with nki.compiler.allocation_scope():
            tile = nl.load(x[i, :, :])
            with nki.compiler.no_reorder():
                exp_result = nisa.activation(op=nl.exp, data=tile)
                nl.store(result[i, :, :], value=exp_result)
    return result


if __name__ == "__main__":
    x = np.zeros((3, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(exponentials, platform_target="trn2", experimental_flags="enable-mutable-parameter"), x)
