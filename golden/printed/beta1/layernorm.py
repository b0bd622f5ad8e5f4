import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def layernorm(activations: nt.tensor[[16, 700], np.float32], gamma: nt.tensor[[1, 700], np.float32], beta: nt.tensor[[1, 700], np.float32]):
    f24 = nl.arange(24)[None, :]
    f512 = nl.arange(512)[None, :]
    out = nl.ndarray((16, 700), dtype=np.float32, buffer=nl.shared_hbm)
    x = nl.load(activations)
    stats = nl.ndarray((16, 24), dtype=np.float32)
    for chunk in nl.affine_range(2):
        stats[:, nl.ds(6 * chunk, 6)] = nisa.bn_stats(data=x[:, nl.ds(512 * chunk, 512)], mask=512 * chunk + f512 < 700)
    moments = nisa.bn_aggr(data=stats, mask=f24 < 12)
    add_result = nisa.tensor_scalar(data=moments[:, 1], op0=nl.add, operand0=1e-05)
    scale = nisa.activation(op=nl.rsqrt, data=add_result)
    normed = nisa.tensor_scalar(data=x, op0=nl.subtract, operand0=moments[:, 0], op1=nl.multiply, operand1=scale)
    gamma_tile = nl.load(gamma)
    weight = nl.broadcast_to(gamma_tile, shape=(16, 700))
    beta_tile = nl.load(beta)
    bias = nl.broadcast_to(beta_tile, shape=(16, 700))
    multiply_result = nisa.tensor_tensor(normed, weight, op=nl.multiply)
    add_result_1 = nisa.tensor_tensor(multiply_result, bias, op=nl.add)
    nl.store(out, value=add_result_1)
    return out


if __name__ == "__main__":
    activations = np.zeros((16, 700), dtype=np.float32)
    gamma = np.zeros((1, 700), dtype=np.float32)
    beta = np.zeros((1, 700), dtype=np.float32)
    nki.simulate_kernel(nki.jit(layernorm, platform_target="trn1"), activations, gamma, beta)
