import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def repetition_penalty(logits: nt.tensor[[4, 20], np.float32], was_seen: nt.tensor[[4, 20], np.uint8]):
    tile = nl.load(logits)
    multiply_result = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=1.3)
    divide_result = nl.divide(tile, 1.3, dtype=np.float32)
    lowered = nisa.tensor_tensor(multiply_result, divide_result, op=nl.minimum)
    was_seen_tile = nl.load(was_seen)
    nisa.tensor_copy_predicated(dst=tile, src=lowered, predicate=was_seen_tile)
    out = nl.ndarray((4, 20), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=tile)
    return out


if __name__ == "__main__":
    logits = np.zeros((4, 20), dtype=np.float32)
    was_seen = np.zeros((4, 20), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(repetition_penalty, platform_target="trn1"), logits, was_seen)
