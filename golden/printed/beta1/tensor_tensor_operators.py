import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def tensor_tensor_operators(left: nt.tensor[[8, 16], np.float32], right: nt.tensor[[8, 16], np.float32]):
    p8 = nl.arange(8)[:, None]
    f16 = nl.arange(16)[None, :]
    x = nl.load(left)
    y = nl.load(right)
    results = nl.zeros((8, 22, 16), dtype=np.float32)
    results[:, 0, :] = nisa.tensor_tensor(x, y, op=nl.add)
    results[:, 1, :] = nisa.tensor_tensor(x, y, op=nl.subtract)
    results[:, 2, :] = nisa.tensor_tensor(x, y, op=nl.multiply)
    results[:, 3, :] = nl.divide(x, y)
    results[:, 4, :] = nl.mod(x, y)
    results[:, 5, :] = nl.fmod(x, y)
    results[:, 6, :] = nisa.tensor_tensor(x, y, op=nl.power)
    results[:, 7, :] = nisa.tensor_tensor(x, y, op=nl.maximum)
    results[:, 8, :] = nisa.tensor_tensor(x, y, op=nl.minimum)
    results[:, 9, :] = nisa.tensor_tensor(x, y, op=np.equal)
    results[:, 10, :] = nisa.tensor_tensor(x, y, op=np.not_equal)
    results[:, 11, :] = nisa.tensor_tensor(x, y, op=np.less)
    results[:, 12, :] = nisa.tensor_tensor(x, y, op=np.less_equal)
    results[:, 13, :] = nisa.tensor_tensor(x, y, op=np.greater)
    results[:, 14, :] = nisa.tensor_tensor(x, y, op=np.greater_equal)
    results[:, 15, :] = nisa.tensor_tensor(x, y, op=nl.logical_and)
    results[:, 16, :] = nisa.tensor_tensor(x, y, op=nl.logical_or)
    results[:, 17, :] = nisa.tensor_tensor(x, y, op=nl.logical_xor)
    results[:, 18, :] = nisa.tensor_tensor(x, y, op=nl.add, engine=nisa.engine.vector, name="residual")
    results[:, 19, :] = nisa.tensor_tensor(x, y, op=nl.power, engine=nisa.engine.gpsimd)
    results[:, 20, :] = nisa.tensor_tensor(x, y, op=nl.subtract, mask=p8 >= f16)
    results[:, 21, :] = nisa.reciprocal(data=y, mask=p8 < 5)
    out = nl.ndarray((8, 22, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    left = np.zeros((8, 16), dtype=np.float32)
    right = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(tensor_tensor_operators, platform_target="trn1"), left, right)
