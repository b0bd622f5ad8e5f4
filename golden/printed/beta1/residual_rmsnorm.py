import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def residual_rmsnorm(x: nt.tensor[[8, 32], nl.bfloat16], residual: nt.tensor[[8, 32], nl.bfloat16]):
    x_tile = nl.load(x)
    residual_tile = nl.load(residual)
    total = nisa.tensor_tensor(x_tile, residual_tile, op=nl.add, dtype=np.float32)
    squares = nl.ndarray((8, 1), dtype=np.float32)
    square_result = nisa.activation_reduce(op=nl.square, data=total, reduce_op=nl.add, reduce_res=squares)
    scale = nisa.activation(op=nl.rsqrt, data=squares, scale=0.03125)
    normed = nisa.tensor_scalar(data=total, op0=nl.multiply, operand0=scale, dtype=nl.bfloat16)
    total_out = nl.ndarray((8, 32), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(total_out, value=total)
    normed_out = nl.ndarray((8, 32), dtype=nl.bfloat16, buffer=nl.shared_hbm)
    nl.store(normed_out, value=normed)
    return total_out, normed_out


if __name__ == "__main__":
    x = np.zeros((8, 32), dtype=nl.bfloat16)
    residual = np.zeros((8, 32), dtype=nl.bfloat16)
    nki.simulate_kernel(nki.jit(residual_rmsnorm, platform_target="trn1"), x, residual)
