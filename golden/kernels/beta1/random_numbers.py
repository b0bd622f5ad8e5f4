"""What holds of any random stream: a seed repeats it, and dropout at rates of 0 and 1 is certain."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def random_numbers(values, seeds, rates):
    x, seed, rate = nl.load(values), nl.load(seeds), nl.load(rates)
    i_f = nl.arange(16)[None, :]
    results = nl.full((8, 4, 16), -1.0, np.float32)
    nl.random_seed(7)
    first = nl.rand((8, 16))
    nl.random_seed(seed)
    for k in nl.sequential_range(2):
        nl.random_seed(8, mask=k > 1)
    results[:, 0] = nl.equal(first, nl.rand((8, 16), mask=i_f < 10), mask=i_f < 10)
    results[:, 1] = nl.floor(first)
    results[:, 2] = nisa.dropout(x, rate)
    results[:, 3] = nl.dropout(x, 1.0, mask=i_f < 10)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values, seeds, rates):
    kept = np.broadcast_to(np.arange(16) < 10, values.shape)
    return np.stack([np.where(kept, 1, -1), 0 * values, values * (1 - rates), np.where(kept, 0, -1)], axis=1)


if __name__ == "__main__":
    rates = np.array([[0], [1]] * 4, np.float32)
    random_numbers(np.random.default_rng(0).random((8, 16), np.float32), np.array([[7]], np.int32), rates)
