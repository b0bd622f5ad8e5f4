import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def max_pool_backward(x: nt.tensor[[6, 20], np.float32], upstream: nt.tensor[[6, 5], np.float32]):
    x_tile = nl.load(x)
    maximum_result = nisa.tensor_reduce(nl.maximum, data=x_tile.reshape((6, 5, 4)), axis=[2], keepdims=True)
    is_largest = nisa.tensor_tensor(x_tile.reshape((6, 5, 4)), maximum_result.broadcast_to((6, 5, 4)), op=np.equal)
    upstream_tile = nl.load(upstream)
    routed = nisa.tensor_tensor(is_largest, upstream_tile.reshape((6, 5, 1)).broadcast_to((6, 5, 4)), op=nl.multiply)
    out = nl.ndarray((6, 20), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=routed.reshape((6, 20)))
    return out


if __name__ == "__main__":
    x = np.zeros((6, 20), dtype=np.float32)
    upstream = np.zeros((6, 5), dtype=np.float32)
    nki.simulate_kernel(nki.jit(max_pool_backward, platform_target="trn1"), x, upstream)
