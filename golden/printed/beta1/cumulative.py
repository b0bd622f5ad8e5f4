import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def cumulative(values: nt.tensor[[8, 4], np.float32], columns: nt.tensor[[8, 1], np.float32]):
    f4 = nl.arange(4)[None, :]
    x = nl.load(values)
    column = nl.load(columns)
    results = nl.zeros((8, 29, 4), dtype=np.float32)
    nisa.tensor_scalar_cumulative(dst=results[:, 0, :], src=x, op0=nl.add, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 1, :], src=x, op0=nl.subtract, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 2, :], src=x, op0=nl.multiply, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 3, :], src=x, op0=nl.divide, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 4, :], src=x, op0=nl.mod, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 5, :], src=x, op0=nl.fmod, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 6, :], src=x, op0=nl.power, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 7, :], src=x, op0=nl.maximum, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 8, :], src=x, op0=nl.minimum, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 9, :], src=x, op0=np.equal, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 10, :], src=x, op0=np.not_equal, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 11, :], src=x, op0=np.less, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 12, :], src=x, op0=np.less_equal, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 13, :], src=x, op0=np.greater, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 14, :], src=x, op0=np.greater_equal, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 15, :], src=x, op0=nl.logical_and, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 16, :], src=x, op0=nl.logical_or, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 17, :], src=x, op0=nl.logical_xor, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 18, :], src=x, op0=nl.logical_not, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 19, :], src=x, op0=nl.abs, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 20, :], src=x, op0=nl.rsqrt, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 21, :], src=x, op0=nl.reciprocal, op1=nl.add, imm0=2.0)
    nisa.tensor_scalar_cumulative(dst=results[:, 22, :], src=x, op0=nl.multiply, op1=nl.subtract, imm0=column)
    nisa.tensor_scalar_cumulative(dst=results[:, 23, :], src=x, op0=nl.multiply, op1=nl.multiply, imm0=column)
    nisa.tensor_scalar_cumulative(dst=results[:, 24, :], src=x, op0=nl.multiply, op1=nl.maximum, imm0=column)
    nisa.tensor_scalar_cumulative(dst=results[:, 25, :], src=x, op0=nl.multiply, op1=nl.minimum, imm0=column)
    nisa.tensor_scalar_cumulative(dst=results[:, 26, :], src=x, op0=nl.add, op1=nl.add, imm0=0.0, imm1=10.0, reduce_cmd=nisa.reduce_cmd.load_reduce, mask=f4 < 3)
    nisa.tensor_scalar_cumulative(dst=results[:, 27, :], src=x, op0=nl.add, op1=nl.add, imm0=0.0, imm1=column, reduce_cmd=nisa.reduce_cmd.load_reduce)
    nisa.tensor_scalar_cumulative(dst=results[:, 28, :], src=x, op0=nl.add, op1=nl.add, imm0=0.0, reduce_cmd=nisa.reduce_cmd.reduce)
    out = nl.ndarray((8, 29, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 4), dtype=np.float32)
    columns = np.zeros((8, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(cumulative, platform_target="trn1"), values, columns)
