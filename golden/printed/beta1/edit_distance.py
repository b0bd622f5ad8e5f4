import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def edit_distance(left: nt.tensor[[6, 5], np.uint8], right: nt.tensor[[6, 7], np.uint8]):
    p6 = nl.arange(6)[:, None]
    f8 = nl.arange(8)[None, :]
    a = nl.load(left, dtype=np.float32)
    b = nl.load(right, dtype=np.float32)
    row = nisa.iota(f8 + 0 * p6, dtype=np.float32)
    ones = nl.ones((6, 8), dtype=np.float32)
    for i in nl.sequential_range(5):
        cheapest = nisa.tensor_scalar(data=row, op0=nl.add, operand0=1.0)
        not_equal_result = nisa.tensor_scalar(data=b, op0=np.not_equal, operand0=a[:, i])
        swapped = nisa.tensor_tensor(row[:, 0:7], not_equal_result, op=nl.add)
        cheapest[:, 1:8] = nisa.tensor_tensor(cheapest[:, 1:8], swapped, op=nl.minimum)
        row[...] = nisa.tensor_tensor_scan(data0=ones, data1=cheapest, initial=99.0, op0=nl.add, op1=nl.minimum)
    edits = nl.copy(row[:, 7], dtype=np.int32)
    out = nl.ndarray((6, 1), dtype=np.int32, buffer=nl.shared_hbm)
    nl.store(out, value=edits)
    return out


if __name__ == "__main__":
    left = np.zeros((6, 5), dtype=np.uint8)
    right = np.zeros((6, 7), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(edit_distance, platform_target="trn1"), left, right)
