import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def random_numbers(values: nt.tensor[[8, 16], np.float32], seeds: nt.tensor[[1, 1], np.int32], rates: nt.tensor[[8, 1], np.float32]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(values)
    seed = nl.load(seeds)
    rate = nl.load(rates)
    results = nl.full((8, 4, 16), -1.0, dtype=np.float32)
    nl.random_seed(7)
    first = nl.rand(shape=(8, 16), dtype=np.float32)
    nl.random_seed(seed)
    for k in nl.sequential_range(2):
        nl.random_seed(8, mask=k >= 2)
    rand_result = nl.rand(shape=(8, 16), dtype=np.float32, mask=f16 < 10)
    results[:, 0, :] = nisa.tensor_tensor(first, rand_result, op=np.equal, mask=f16 < 10)
    results[:, 1, :] = nl.floor(first)
    results[:, 2, :] = nisa.dropout(data=x, prob=rate)
    results[:, 3, :] = nisa.dropout(data=x, prob=1.0, mask=f16 < 10)
    out = nl.ndarray((8, 4, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    seeds = np.zeros((1, 1), dtype=np.int32)
    rates = np.zeros((8, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(random_numbers, platform_target="trn1"), values, seeds, rates)
