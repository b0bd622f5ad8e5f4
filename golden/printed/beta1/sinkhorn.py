import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def sinkhorn(costs: nt.tensor[[7, 7], np.float32]):
    costs_tile = nl.load(costs)
    plan = nisa.activation(op=nl.exp, data=costs_tile, scale=-2.0)
    for _ in nl.sequential_range(6):
        add_result = nisa.tensor_reduce(nl.add, data=plan, axis=[1], keepdims=True)
        divide_result = nl.divide(plan, add_result, dtype=np.float32)
        plan[...] = nisa.nc_transpose(divide_result)
    out = nl.ndarray((7, 7), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=plan)
    return out


if __name__ == "__main__":
    costs = np.zeros((7, 7), dtype=np.float32)
    nki.simulate_kernel(nki.jit(sinkhorn, platform_target="trn1"), costs)
