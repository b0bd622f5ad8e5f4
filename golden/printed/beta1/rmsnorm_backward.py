import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def rmsnorm_backward(x: nt.tensor[[16, 24], np.float32], gain: nt.tensor[[1, 24], np.float32], upstream: nt.tensor[[16, 24], np.float32]):
    tile = nl.load(x)
    dy = nl.load(upstream)
    multiply_result = nisa.tensor_tensor(tile, tile, op=nl.multiply)
    sum = nisa.tensor_reduce(nl.add, data=multiply_result, axis=[1], keepdims=True)
    multiply_result_1 = nisa.tensor_scalar(data=sum, op0=nl.multiply, operand0=0.041666666666666664)
    add_result = nisa.tensor_scalar(data=multiply_result_1, op0=nl.add, operand0=1e-06)
    scale = nisa.activation(op=nl.rsqrt, data=add_result)
    unit = nisa.tensor_scalar(data=tile, op0=nl.multiply, operand0=scale)
    gain_tile = nl.load(gain)
    scaled = nisa.tensor_tensor(dy, gain_tile.broadcast_to((16, 24)), op=nl.multiply)
    multiply_result_2 = nisa.tensor_tensor(scaled, unit, op=nl.multiply)
    sum_1 = nisa.tensor_reduce(nl.add, data=multiply_result_2, axis=[1], keepdims=True)
    multiply_result_3 = nisa.tensor_scalar(data=sum_1, op0=nl.multiply, operand0=0.041666666666666664)
    multiply_result_4 = nisa.tensor_scalar(data=unit, op0=nl.multiply, operand0=multiply_result_3)
    subtract_result = nisa.tensor_tensor(scaled, multiply_result_4, op=nl.subtract)
    dx = nisa.tensor_scalar(data=subtract_result, op0=nl.multiply, operand0=scale)
    multiply_result_5 = nisa.tensor_tensor(dy, unit, op=nl.multiply)
    dgain = nisa.tensor_partition_reduce(nl.add, data=multiply_result_5)
    dx_out = nl.ndarray((16, 24), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(dx_out, value=dx)
    dgain_out = nl.ndarray((1, 24), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(dgain_out, value=dgain)
    return dx_out, dgain_out


if __name__ == "__main__":
    x = np.zeros((16, 24), dtype=np.float32)
    gain = np.zeros((1, 24), dtype=np.float32)
    upstream = np.zeros((16, 24), dtype=np.float32)
    nki.simulate_kernel(nki.jit(rmsnorm_backward, platform_target="trn1"), x, gain, upstream)
