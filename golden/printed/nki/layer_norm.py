import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def layer_norm(x: "float32[56, 12]", affine: "float32[2, 12]"):
    out = nl.ndarray((56, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    rows = []
    for slot in range(2):
        rows.append(nl.ndarray((16, 12), dtype=nl.float32))
    for i in range(2):
        affine_tile = nl.ndarray((1, 12), dtype=nl.float32)
        nisa.dma_copy(dst=affine_tile, src=affine[nl.ds(i, 1), :])
        nisa.nc_stream_shuffle(dst=rows[i], src=affine_tile, shuffle_mask=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    for start in range(3):
        x_tile = nl.ndarray((16, 12), dtype=nl.float32)
        nisa.dma_copy(dst=x_tile, src=x[nl.ds(16 * start, 16), :])
        tile = nl.ndarray((16, 6), dtype=nl.float32)
        nisa.bn_stats(dst=tile, data=x_tile)
        moments = nl.ndarray((16, 2), dtype=nl.float32)
        nisa.bn_aggr(dst=moments, data=tile)
        add_result = nl.ndarray((16, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=add_result, data=moments[:, 1], op0=nl.add, operand0=1e-05)
        scale = nl.ndarray((16, 1), dtype=nl.float32)
        nisa.activation(dst=scale, op=nl.rsqrt, data=add_result)
        nisa.tensor_scalar(dst=x_tile, data=x_tile, op0=nl.subtract, operand0=moments[:, 0], op1=nl.multiply, operand1=scale)
        multiply_result = nl.ndarray((16, 12), dtype=nl.float32)
        nisa.tensor_tensor(dst=multiply_result, data1=x_tile, data2=rows[0], op=nl.multiply)
        add_result_1 = nl.ndarray((16, 12), dtype=nl.float32)
        nisa.tensor_tensor(dst=add_result_1, data1=multiply_result, data2=rows[1], op=nl.add)
        nisa.dma_copy(dst=out[nl.ds(16 * start, 16), :], src=add_result_1)
    x_tile = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.dma_copy(dst=x_tile, src=x[48:56, :])
    tile = nl.ndarray((8, 6), dtype=nl.float32)
    nisa.bn_stats(dst=tile, data=x_tile)
    moments = nl.ndarray((8, 2), dtype=nl.float32)
    nisa.bn_aggr(dst=moments, data=tile)
    add_result = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=add_result, data=moments[:, 1], op0=nl.add, operand0=1e-05)
    scale = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.activation(dst=scale, op=nl.rsqrt, data=add_result)
    nisa.tensor_scalar(dst=x_tile, data=x_tile, op0=nl.subtract, operand0=moments[:, 0], op1=nl.multiply, operand1=scale)
    multiply_result = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=x_tile, data2=rows[0][0:8, :], op=nl.multiply)
    add_result_2 = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=add_result_2, data1=multiply_result, data2=rows[1][0:8, :], op=nl.add)
    nisa.dma_copy(dst=out[48:56, :], src=add_result_2)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((56, 12), dtype=np.float32)
    affine = np.zeros((2, 12), dtype=np.float32)
    nki.simulate(layer_norm[1])(x, affine)
