import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def batch_norm_training(x: nt.tensor[[3, 8, 12], np.float32], running: nt.mutable_tensor[[8, 2], np.float32]):
    stats = nl.ndarray((8, 18), dtype=np.float32)
    for n in nl.affine_range(3):
        x_tile = nl.load(x[n, :, :])
        stats[:, nl.ds(6 * n, 6)] = nisa.bn_stats(data=x_tile)
    moments = nisa.bn_aggr(data=stats)
    add_result = nisa.tensor_scalar(data=moments[:, 1], op0=nl.add, operand0=1e-05)
    scale = nisa.activation(op=nl.rsqrt, data=add_result)
    out = nl.ndarray((3, 8, 12), dtype=np.float32, buffer=nl.shared_hbm)
    for n in nl.affine_range(3):
        x_tile = nl.load(x[n, :, :])
        subtract_result = nisa.tensor_scalar(data=x_tile, op0=nl.subtract, operand0=moments[:, 0], op1=nl.multiply, operand1=scale)
        nl.store(out[n, :, :], value=subtract_result)
    running_tile = nl.load(running)
    multiply_result = nisa.tensor_scalar(data=running_tile, op0=nl.multiply, operand0=0.9, reverse0=True)
    multiply_result_1 = nisa.tensor_scalar(data=moments, op0=nl.multiply, operand0=0.1, reverse0=True)
    add_result_1 = nisa.tensor_tensor(multiply_result, multiply_result_1, op=nl.add)
    nl.store(running, value=add_result_1)
    return out, running


if __name__ == "__main__":
    x = np.zeros((3, 8, 12), dtype=np.float32)
    running = np.zeros((8, 2), dtype=np.float32)
    nki.simulate_kernel(nki.jit(batch_norm_training, platform_target="trn1"), x, running)
