import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def expert_router(logits: nt.tensor[[10, 12], np.float32]):
    tile = nl.load(logits)
    best = nisa.max8(src=tile)
    subtract_result = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=best[:, 0])
    exp_result = nisa.activation(op=nl.exp, data=subtract_result)
    greater_equal_result = nisa.tensor_scalar(data=tile, op0=np.greater_equal, operand0=best[:, 1])
    kept = nisa.tensor_tensor(exp_result, greater_equal_result, op=nl.multiply)
    add_result = nisa.tensor_reduce(nl.add, data=kept, axis=[1], keepdims=True)
    weights = nl.divide(kept, add_result, dtype=np.float32)
    out = nl.ndarray((10, 12), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=weights)
    return out


if __name__ == "__main__":
    logits = np.zeros((10, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(expert_router, platform_target="trn1"), logits)
