import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def padded_mean_pool(states: nt.tensor[[6, 4, 10], np.float32], lengths: nt.tensor[[6, 1], np.int32]):
    p6 = nl.arange(6)[:, None]
    f10 = nl.arange(10)[None, :]
    length = nl.load(lengths, dtype=np.float32)
    iota_result = nisa.iota(f10 + 0 * p6, dtype=np.float32)
    is_real = nisa.tensor_scalar(data=iota_result, op0=np.less, operand0=length)
    states_tile = nl.load(states)
    kept = nisa.tensor_tensor(states_tile, is_real.reshape((6, 1, 10)).broadcast_to((6, 4, 10)), op=nl.multiply)
    add_result = nisa.tensor_reduce(nl.add, data=kept, axis=[2])
    pooled = nl.divide(add_result, length, dtype=np.float32)
    out = nl.ndarray((6, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=pooled)
    return out


if __name__ == "__main__":
    states = np.zeros((6, 4, 10), dtype=np.float32)
    lengths = np.zeros((6, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(padded_mean_pool, platform_target="trn1"), states, lengths)
