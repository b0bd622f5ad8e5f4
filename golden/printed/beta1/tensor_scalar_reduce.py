import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tensor_scalar_reduce(values: nt.tensor[[8, 4], np.float32], columns: nt.tensor[[8, 1], np.float32]):
    f4 = nl.arange(4)[None, :]
    x = nl.load(values)
    column = nl.load(columns)
    results = nl.zeros((8, 26, 5), dtype=np.float32)
    results[:, 0, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.add, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 0, 4])
    results[:, 1, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.subtract, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 1, 4])
    results[:, 2, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.multiply, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 2, 4])
    results[:, 3, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.divide, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 3, 4])
    results[:, 4, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.mod, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 4, 4])
    results[:, 5, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.fmod, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 5, 4])
    results[:, 6, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.power, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 6, 4])
    results[:, 7, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.maximum, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 7, 4])
    results[:, 8, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.minimum, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 8, 4])
    results[:, 9, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.equal, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 9, 4])
    results[:, 10, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.not_equal, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 10, 4])
    results[:, 11, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.less, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 11, 4])
    results[:, 12, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.less_equal, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 12, 4])
    results[:, 13, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.greater, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 13, 4])
    results[:, 14, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=np.greater_equal, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 14, 4])
    results[:, 15, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.logical_and, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 15, 4])
    results[:, 16, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.logical_or, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 16, 4])
    results[:, 17, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.logical_xor, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 17, 4])
    results[:, 18, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.logical_not, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 18, 4])
    results[:, 19, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.abs, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 19, 4])
    results[:, 20, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.rsqrt, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 20, 4])
    results[:, 21, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.reciprocal, operand0=2.0, reduce_op=nl.add, reduce_res=results[:, 21, 4])
    results[:, 22, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.subtract, operand0=column, reduce_op=nl.subtract, reduce_res=results[:, 22, 4], reverse0=True, mask=f4 < 3)
    results[:, 23, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.subtract, operand0=column, reduce_op=nl.multiply, reduce_res=results[:, 23, 4], reverse0=True, mask=f4 < 3)
    results[:, 24, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.subtract, operand0=column, reduce_op=nl.maximum, reduce_res=results[:, 24, 4], reverse0=True, mask=f4 < 3)
    results[:, 25, 0:4] = nisa.tensor_scalar_reduce(data=x, op0=nl.subtract, operand0=column, reduce_op=nl.minimum, reduce_res=results[:, 25, 4], reverse0=True, mask=f4 < 3)
    out = nl.ndarray((8, 26, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 4), dtype=np.float32)
    columns = np.zeros((8, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tensor_scalar_reduce, platform_target="trn1"), values, columns)
