import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def linear_backward(x: nt.tensor[[24, 5], np.float32], weight: nt.tensor[[5, 7], np.float32], upstream: nt.tensor[[24, 7], np.float32]):
    transposed = nl.load_transpose2d(weight)
    dx = nl.ndarray((24, 5), dtype=np.float32, buffer=nl.shared_hbm)
    dweight = nl.zeros((5, 7), dtype=np.float32, buffer=nl.psum)
    dbias = nl.zeros((1, 7), dtype=np.float32)
    for block in nl.sequential_range(3):
        dy = nl.load(upstream[nl.ds(8 * block, 8), :])
        transposed_1 = nisa.nc_transpose(dy)
        matmul_result = nisa.nc_matmul(transposed_1, transposed)
        matmul_result_sbuf = nl.copy(matmul_result)
        nl.store(dx[nl.ds(8 * block, 8), :], value=matmul_result_sbuf)
        x_tile = nl.load(x[nl.ds(8 * block, 8), :])
        dweight[...] += nisa.nc_matmul(x_tile, dy)
        add_result = nisa.tensor_partition_reduce(nl.add, data=dy)
        dbias[...] = nisa.tensor_tensor(dbias, add_result, op=nl.add)
    parameters = nl.ndarray((6, 7), dtype=np.float32, buffer=nl.shared_hbm)
    dweight_sbuf = nl.copy(dweight)
    nl.store(parameters[0:5, :], value=dweight_sbuf)
    nl.store(parameters[5:6, :], value=dbias)
    return dx, parameters


if __name__ == "__main__":
    x = np.zeros((24, 5), dtype=np.float32)
    weight = np.zeros((5, 7), dtype=np.float32)
    upstream = np.zeros((24, 7), dtype=np.float32)
    nki.simulate_kernel(nki.jit(linear_backward, platform_target="trn1"), x, weight, upstream)
