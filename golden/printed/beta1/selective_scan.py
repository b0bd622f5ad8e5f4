import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def selective_scan(x: nt.tensor[[6, 14], np.float32], steps: nt.tensor[[6, 14], np.float32], decay: nt.tensor[[6, 3], np.float32], inward: nt.tensor[[3, 14], np.float32], outward: nt.tensor[[3, 14], np.float32]):
    dt = nl.load(steps)
    rates = nl.load(decay)
    x_tile = nl.load(x)
    driven = nisa.tensor_tensor(dt, x_tile, op=nl.multiply)
    y = nl.zeros((6, 14), dtype=np.float32)
    for n in nl.sequential_range(3):
        keep = nisa.activation(op=nl.exp, data=dt, scale=rates[:, n])
        inward_tile = nl.load(inward[nl.ds(n, 1), :])
        multiply_result = nisa.tensor_tensor(driven, inward_tile.broadcast_to((6, 14)), op=nl.multiply)
        state = nisa.tensor_tensor_scan(data0=keep, data1=multiply_result, initial=0.0, op0=nl.multiply, op1=nl.add)
        outward_tile = nl.load(outward[nl.ds(n, 1), :])
        multiply_result_1 = nisa.tensor_tensor(state, outward_tile.broadcast_to((6, 14)), op=nl.multiply)
        y[...] = nisa.tensor_tensor(y, multiply_result_1, op=nl.add)
    out = nl.ndarray((6, 14), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=y)
    return out


if __name__ == "__main__":
    x = np.zeros((6, 14), dtype=np.float32)
    steps = np.zeros((6, 14), dtype=np.float32)
    decay = np.zeros((6, 3), dtype=np.float32)
    inward = np.zeros((3, 14), dtype=np.float32)
    outward = np.zeros((3, 14), dtype=np.float32)
    nki.simulate_kernel(nki.jit(selective_scan, platform_target="trn1"), x, steps, decay, inward, outward)
