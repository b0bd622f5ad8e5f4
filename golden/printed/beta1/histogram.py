import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def histogram(samples: nt.tensor[[8, 12], np.int32]):
    tile = nl.load(samples, dtype=np.float32)
    by_row = nl.ndarray((8, 7), dtype=np.float32)
    for bin_ in nl.affine_range(7):
        equal_result = nisa.tensor_scalar(data=tile, op0=np.equal, operand0=bin_)
        by_row[:, bin_] = nisa.tensor_reduce(nl.add, data=equal_result, axis=[1], keepdims=True)
    counts = nisa.tensor_partition_reduce(nl.add, data=by_row)
    out = nl.ndarray((1, 7), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=counts)
    return out


if __name__ == "__main__":
    samples = np.zeros((8, 12), dtype=np.int32)
    nki.simulate_kernel(nki.jit(histogram, platform_target="trn1"), samples)
