import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def adafactor(gradient: nt.tensor[[10, 14], np.float32]):
    g = nl.load(gradient)
    squares = nisa.activation(op=nl.square, data=g)
    by_row = nisa.tensor_reduce(nl.add, data=squares, axis=[1], keepdims=True)
    by_column = nisa.tensor_partition_reduce(nl.add, data=squares)
    add_result = nisa.tensor_reduce(nl.add, data=by_column, axis=[1], keepdims=True)
    shares = nl.divide(by_column, add_result, dtype=np.float32)
    multiply_result = nisa.tensor_scalar(data=shares.broadcast_to((10, 14)), op0=nl.multiply, operand0=by_row)
    rsqrt_result = nisa.activation(op=nl.rsqrt, data=multiply_result)
    step = nisa.tensor_tensor(g, rsqrt_result, op=nl.multiply)
    out = nl.ndarray((10, 14), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=step)
    return out


if __name__ == "__main__":
    gradient = np.zeros((10, 14), dtype=np.float32)
    nki.simulate_kernel(nki.jit(adafactor, platform_target="trn1"), gradient)
