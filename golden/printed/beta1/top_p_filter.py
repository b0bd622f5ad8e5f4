import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def top_p_filter(probabilities: nt.tensor[[6, 16], np.float32]):
    tile = nl.load(probabilities)
    best = nisa.max8(src=tile)
    tile_1 = nl.ones((6, 8), dtype=np.float32)
    mass = nisa.tensor_tensor_scan(data0=tile_1, data1=best, initial=0.0, op0=nl.multiply, op1=nl.add)
    subtract_result = nisa.tensor_tensor(mass, best, op=nl.subtract)
    is_dropped = nisa.tensor_scalar(data=subtract_result, op0=np.greater_equal, operand0=0.5)
    add_result = nisa.tensor_tensor(best, is_dropped, op=nl.add)
    least = nisa.tensor_reduce(nl.minimum, data=add_result, axis=[1], keepdims=True)
    greater_equal_result = nisa.tensor_scalar(data=tile, op0=np.greater_equal, operand0=least)
    kept = nisa.tensor_tensor(tile, greater_equal_result, op=nl.multiply)
    out = nl.ndarray((6, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=kept)
    return out


if __name__ == "__main__":
    probabilities = np.zeros((6, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(top_p_filter, platform_target="trn1"), probabilities)
