import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def embedding(table: nt.tensor[[20, 12], np.float32], tokens: nt.tensor[[50, 1], np.int32], upstream: nt.tensor[[50, 12], np.float32]):
    p32 = nl.arange(32)[:, None]
    f12 = nl.arange(12)[None, :]
    vectors = nl.ndarray((50, 12), dtype=np.float32, buffer=nl.shared_hbm)
    gradient = nl.ndarray((20, 12), dtype=np.float32, buffer=nl.shared_hbm)
    fill = nisa.memset(shape=(20, 1), value=0.0, dtype=np.float32)
    nl.store(gradient, value=fill.broadcast_to((20, 12)))
    for block in nl.sequential_range(2):
        token = nl.load(tokens[nl.ds(32 * block, 32), 0], mask=32 * block + p32 < 50)
        table_tile = nl.load(table[token, f12], mask=32 * block + p32 < 50)
        nl.store(vectors[nl.ds(32 * block, 32), :], value=table_tile, mask=32 * block + p32 < 50)
        upstream_tile = nl.load(upstream[nl.ds(32 * block, 32), :], mask=32 * block + p32 < 50)
        nl.atomic_rmw(gradient[token, f12], value=upstream_tile, op=np.add, mask=32 * block + p32 < 50)
    return vectors, gradient


if __name__ == "__main__":
    table = np.zeros((20, 12), dtype=np.float32)
    tokens = np.zeros((50, 1), dtype=np.int32)
    upstream = np.zeros((50, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(embedding, platform_target="trn1"), table, tokens, upstream)
