import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def binary_cross_entropy(logits: nt.tensor[[12, 10], np.float32], targets: nt.tensor[[12, 10], np.float32]):
    z = nl.load(logits)
    softplus_result = nisa.activation(op=nl.softplus, data=z)
    targets_tile = nl.load(targets)
    multiply_result = nisa.tensor_tensor(z, targets_tile, op=nl.multiply)
    subtract_result = nisa.tensor_tensor(softplus_result, multiply_result, op=nl.subtract)
    rows = nisa.tensor_reduce(nl.add, data=subtract_result, axis=[1], keepdims=True)
    add_result = nisa.tensor_partition_reduce(nl.add, data=rows)
    loss = nl.divide(add_result, 120, dtype=np.float32)
    out = nl.ndarray((1, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=loss)
    return out


if __name__ == "__main__":
    logits = np.zeros((12, 10), dtype=np.float32)
    targets = np.zeros((12, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(binary_cross_entropy, platform_target="trn1"), logits, targets)
