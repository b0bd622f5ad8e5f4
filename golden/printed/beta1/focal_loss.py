import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def focal_loss(logits: nt.tensor[[8, 16], np.float32], is_positive: nt.tensor[[8, 16], np.uint8]):
    is_positive_tile = nl.load(is_positive)
    signs = nisa.tensor_scalar(data=is_positive_tile, op0=nl.multiply, operand0=2.0, op1=nl.subtract, operand1=1.0, dtype=np.float32)
    logits_tile = nl.load(logits)
    multiply_result = nisa.tensor_tensor(logits_tile, signs, op=nl.multiply)
    right = nisa.activation(op=nl.sigmoid, data=multiply_result)
    subtract_result = nisa.tensor_scalar(data=right, op0=nl.subtract, operand0=1.0, reverse0=True)
    square_result = nisa.activation(op=nl.square, data=subtract_result)
    multiply_result_1 = nisa.tensor_scalar(data=square_result, op0=nl.multiply, operand0=-1)
    log_result = nisa.activation(op=nl.log, data=right)
    loss = nisa.tensor_tensor(multiply_result_1, log_result, op=nl.multiply)
    out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=loss)
    return out


if __name__ == "__main__":
    logits = np.zeros((8, 16), dtype=np.float32)
    is_positive = np.zeros((8, 16), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(focal_loss, platform_target="trn1"), logits, is_positive)
