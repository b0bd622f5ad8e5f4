import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def embedding_bag(table: nt.tensor[[30, 6], np.float32], bags: nt.tensor[[8, 3], np.int32], weights: nt.tensor[[8, 3], np.float32]):
    f6 = nl.arange(6)[None, :]
    rows = nl.load(bags)
    shares = nl.load(weights)
    total = nl.zeros((8, 6), dtype=np.float32)
    for item in nl.sequential_range(3):
        table_tile = nl.load(table[rows[:, item], f6])
        multiply_result = nisa.tensor_scalar(data=table_tile, op0=nl.multiply, operand0=shares[:, item])
        total[...] = nisa.tensor_tensor(total, multiply_result, op=nl.add)
    out = nl.ndarray((8, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=total)
    return out


if __name__ == "__main__":
    table = np.zeros((30, 6), dtype=np.float32)
    bags = np.zeros((8, 3), dtype=np.int32)
    weights = np.zeros((8, 3), dtype=np.float32)
    nki.simulate_kernel(nki.jit(embedding_bag, platform_target="trn1"), table, bags, weights)
