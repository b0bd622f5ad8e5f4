import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def contrastive_loss(images: nt.tensor[[6, 10], np.float32], texts: nt.tensor[[6, 10], np.float32]):
    p10 = nl.arange(10)[:, None]
    f10 = nl.arange(10)[None, :]
    images_tile = nl.load(images)
    texts_tile = nl.load(texts)
    matmul_result = nisa.nc_matmul(images_tile, texts_tile)
    logits = nisa.tensor_scalar(data=matmul_result, op0=nl.multiply, operand0=0.5)
    affine_select_result = nisa.affine_select(pred=p10 == f10, on_true_tile=logits, on_false_value=0.0)
    own = nisa.tensor_reduce(nl.add, data=affine_select_result, axis=[1], keepdims=True)
    exp_result = nisa.activation(op=nl.exp, data=logits)
    add_result = nisa.tensor_reduce(nl.add, data=exp_result, axis=[1], keepdims=True)
    log_result = nisa.activation(op=nl.log, data=add_result)
    loss = nisa.tensor_tensor(log_result, own, op=nl.subtract)
    out = nl.ndarray((10, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=loss)
    return out


if __name__ == "__main__":
    images = np.zeros((6, 10), dtype=np.float32)
    texts = np.zeros((6, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(contrastive_loss, platform_target="trn1"), images, texts)
