import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def softmax(logits: nt.tensor[[150, 40], np.float32]):
    p128 = nl.arange(128)[:, None]
    out = nl.ndarray((150, 40), dtype=np.float32, buffer=nl.shared_hbm)
    for block in nl.affine_range(2):
        x = nl.load(logits[nl.ds(128 * block, 128), :], mask=128 * block + p128 < 150)
        shift = nisa.tensor_reduce(nl.maximum, data=x, axis=[1], negate=True, mask=128 * block + p128 < 150)
        total = nl.ndarray((128, 1), dtype=np.float32)
        powers = nisa.activation_reduce(op=nl.exp, data=x, bias=shift, reduce_op=nl.add, reduce_res=total, mask=128 * block + p128 < 150)
        scale = nisa.reciprocal(data=total, mask=128 * block + p128 < 150)
        multiply_result = nisa.tensor_scalar(data=powers, op0=nl.multiply, operand0=scale, mask=128 * block + p128 < 150)
        nl.store(out[nl.ds(128 * block, 128), :], value=multiply_result, mask=128 * block + p128 < 150)
    return out


if __name__ == "__main__":
    logits = np.zeros((150, 40), dtype=np.float32)
    nki.simulate_kernel(nki.jit(softmax, platform_target="trn1"), logits)
