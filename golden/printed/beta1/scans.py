import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def scans(first: nt.tensor[[8, 4], np.float32], second: nt.tensor[[8, 4], np.float32]):
    f4 = nl.arange(4)[None, :]
    x = nl.load(first)
    y = nl.load(second)
    results = nl.zeros((8, 37, 4), dtype=np.float32)
    results[:, 0, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.maximum)
    results[:, 1, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.subtract, op1=nl.maximum)
    results[:, 2, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.multiply, op1=nl.maximum)
    results[:, 3, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.divide, op1=nl.maximum)
    results[:, 4, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.mod, op1=nl.maximum)
    results[:, 5, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.fmod, op1=nl.maximum)
    results[:, 6, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.power, op1=nl.maximum)
    results[:, 7, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.maximum, op1=nl.maximum)
    results[:, 8, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.minimum, op1=nl.maximum)
    results[:, 9, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.equal, op1=nl.maximum)
    results[:, 10, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.not_equal, op1=nl.maximum)
    results[:, 11, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.less, op1=nl.maximum)
    results[:, 12, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.less_equal, op1=nl.maximum)
    results[:, 13, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.greater, op1=nl.maximum)
    results[:, 14, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=np.greater_equal, op1=nl.maximum)
    results[:, 15, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.logical_and, op1=nl.maximum)
    results[:, 16, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.logical_or, op1=nl.maximum)
    results[:, 17, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.logical_xor, op1=nl.maximum)
    results[:, 18, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.add)
    results[:, 19, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.subtract)
    results[:, 20, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.multiply)
    results[:, 21, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.divide)
    results[:, 22, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.mod)
    results[:, 23, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.fmod)
    results[:, 24, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.power)
    results[:, 25, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.maximum)
    results[:, 26, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.minimum)
    results[:, 27, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.equal)
    results[:, 28, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.not_equal)
    results[:, 29, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.less)
    results[:, 30, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.less_equal)
    results[:, 31, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.greater)
    results[:, 32, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=np.greater_equal)
    results[:, 33, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.logical_and)
    results[:, 34, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.logical_or)
    results[:, 35, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=1.0, op0=nl.add, op1=nl.logical_xor)
    results[:, 36, :] = nisa.tensor_tensor_scan(data0=x, data1=y, initial=y[:, 0], op0=nl.subtract, op1=nl.subtract, reverse0=True, reverse1=True, mask=f4 < 3)
    out = nl.ndarray((8, 37, 4), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    first = np.zeros((8, 4), dtype=np.float32)
    second = np.zeros((8, 4), dtype=np.float32)
    nki.simulate_kernel(nki.jit(scans, platform_target="trn1"), first, second)
