import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tensor_scalar_operators(values: nt.tensor[[8, 16], np.float32]):
    x = nl.load(values)
    results = nl.ndarray((8, 44, 16), dtype=np.float32)
    results[:, 0, :] = nisa.tensor_scalar(data=x, op0=nl.add, operand0=2.0)
    results[:, 1, :] = nisa.tensor_scalar(data=x, op0=nl.subtract, operand0=2.0)
    results[:, 2, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=2.0)
    results[:, 3, :] = nl.divide(x, 2.0)
    results[:, 4, :] = nl.mod(x, 2.0)
    results[:, 5, :] = nl.fmod(x, 2.0)
    results[:, 6, :] = nisa.tensor_scalar(data=x, op0=nl.power, operand0=2.0)
    results[:, 7, :] = nisa.tensor_scalar(data=x, op0=nl.maximum, operand0=2.0)
    results[:, 8, :] = nisa.tensor_scalar(data=x, op0=nl.minimum, operand0=2.0)
    results[:, 9, :] = nisa.tensor_scalar(data=x, op0=np.equal, operand0=2.0)
    results[:, 10, :] = nisa.tensor_scalar(data=x, op0=np.not_equal, operand0=2.0)
    results[:, 11, :] = nisa.tensor_scalar(data=x, op0=np.less, operand0=2.0)
    results[:, 12, :] = nisa.tensor_scalar(data=x, op0=np.less_equal, operand0=2.0)
    results[:, 13, :] = nisa.tensor_scalar(data=x, op0=np.greater, operand0=2.0)
    results[:, 14, :] = nisa.tensor_scalar(data=x, op0=np.greater_equal, operand0=2.0)
    results[:, 15, :] = nisa.tensor_scalar(data=x, op0=nl.logical_and, operand0=2.0)
    results[:, 16, :] = nisa.tensor_scalar(data=x, op0=nl.logical_or, operand0=2.0)
    results[:, 17, :] = nisa.tensor_scalar(data=x, op0=nl.logical_xor, operand0=2.0)
    results[:, 18, :] = nisa.tensor_scalar(data=x, op0=nl.logical_not, operand0=2.0)
    results[:, 19, :] = nisa.tensor_scalar(data=x, op0=nl.abs, operand0=2.0)
    results[:, 20, :] = nisa.tensor_scalar(data=x, op0=nl.rsqrt, operand0=2.0)
    results[:, 21, :] = nisa.tensor_scalar(data=x, op0=nl.reciprocal, operand0=2.0)
    results[:, 22, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.add, operand1=2.0)
    results[:, 23, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.subtract, operand1=2.0)
    results[:, 24, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.multiply, operand1=2.0)
    results[:, 25, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.divide, operand1=2.0)
    results[:, 26, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.mod, operand1=2.0)
    results[:, 27, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.fmod, operand1=2.0)
    results[:, 28, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.power, operand1=2.0)
    results[:, 29, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.maximum, operand1=2.0)
    results[:, 30, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.minimum, operand1=2.0)
    results[:, 31, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.equal, operand1=2.0)
    results[:, 32, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.not_equal, operand1=2.0)
    results[:, 33, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.less, operand1=2.0)
    results[:, 34, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.less_equal, operand1=2.0)
    results[:, 35, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.greater, operand1=2.0)
    results[:, 36, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=np.greater_equal, operand1=2.0)
    results[:, 37, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.logical_and, operand1=2.0)
    results[:, 38, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.logical_or, operand1=2.0)
    results[:, 39, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.logical_xor, operand1=2.0)
    results[:, 40, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.logical_not, operand1=2.0)
    results[:, 41, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.abs, operand1=2.0)
    results[:, 42, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.rsqrt, operand1=2.0)
    results[:, 43, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=0.5, op1=nl.reciprocal, operand1=2.0)
    out = nl.ndarray((8, 44, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tensor_scalar_operators, platform_target="trn1"), values)
