import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tensor_scalar_options(left: nt.tensor[[8, 16], np.float32], right: nt.tensor[[8, 16], np.float32], columns: nt.tensor[[8, 2], np.float32]):
    f16 = nl.arange(16)[None, :]
    x = nl.load(left)
    y = nl.load(right)
    column = nl.load(columns)
    results = nl.zeros((8, 7, 16), dtype=np.float32)
    results[:, 0, :] = nisa.tensor_scalar(data=x, op0=nl.subtract, operand0=column[:, 0], reverse0=True, op1=nl.subtract, operand1=column[:, 1], reverse1=True)
    results[:, 1, :] = nisa.tensor_scalar(data=x, op0=nl.maximum, operand0=0.5, engine=nisa.engine.vector, mask=f16 < 10)
    results[:, 2, :] = nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=3, op1=nl.add, operand1=-1, engine=nisa.engine.scalar)
    results[:, 3, :] = nisa.tensor_scalar(data=x, op0=nl.rsqrt, operand0=0.0, engine=nisa.engine.gpsimd)
    results[:, 4, :] = nisa.scalar_tensor_tensor(data=x, op0=nl.multiply, operand0=2.0, op1=nl.add, operand1=y)
    results[:, 5, :] = nisa.scalar_tensor_tensor(data=x, op0=nl.subtract, operand0=column[:, 0], reverse0=True, op1=nl.subtract, operand1=y, reverse1=True)
    results[:, 6, :] = nl.divide(1, x)
    out = nl.ndarray((8, 7, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    left = np.zeros((8, 16), dtype=np.float32)
    right = np.zeros((8, 16), dtype=np.float32)
    columns = np.zeros((8, 2), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tensor_scalar_options, platform_target="trn2"), left, right, columns)
