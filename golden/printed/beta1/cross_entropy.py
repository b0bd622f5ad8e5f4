import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def cross_entropy(logits: nt.tensor[[8, 20], np.float32], labels: nt.tensor[[8, 1], np.int32]):
    p8 = nl.arange(8)[:, None]
    f20 = nl.arange(20)[None, :]
    tile = nl.load(logits)
    maximum_result = nisa.tensor_reduce(nl.maximum, data=tile, axis=[1], keepdims=True)
    shifted = nisa.tensor_scalar(data=tile, op0=nl.subtract, operand0=maximum_result)
    exp_result = nisa.activation(op=nl.exp, data=shifted)
    add_result = nisa.tensor_reduce(nl.add, data=exp_result, axis=[1], keepdims=True)
    log_result = nisa.activation(op=nl.log, data=add_result)
    log_p = nisa.tensor_scalar(data=shifted, op0=nl.subtract, operand0=log_result)
    positions = nisa.iota(f20 + 0 * p8, dtype=np.float32)
    labels_tile = nl.load(labels, dtype=np.float32)
    is_label = nisa.tensor_scalar(data=positions, op0=np.equal, operand0=labels_tile)
    multiply_result = nisa.tensor_tensor(log_p, is_label, op=nl.multiply)
    loss = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[1], negate=True, keepdims=True)
    exp_result_1 = nisa.activation(op=nl.exp, data=log_p)
    gradient = nisa.tensor_tensor(exp_result_1, is_label, op=nl.subtract)
    loss_out = nl.ndarray((8, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(loss_out, value=loss)
    gradient_out = nl.ndarray((8, 20), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(gradient_out, value=gradient)
    return loss_out, gradient_out


if __name__ == "__main__":
    logits = np.zeros((8, 20), dtype=np.float32)
    labels = np.zeros((8, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(cross_entropy, platform_target="trn1"), logits, labels)
