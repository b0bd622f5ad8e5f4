import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def decode_attention(query: "float32[6, 4]", keys: "float32[6, 24]", values: "float32[24, 6]", lengths: "float32[4, 1]"):
    out = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    query_tile = nl.ndarray((6, 4), dtype=nl.float32)
    nisa.dma_copy(dst=query_tile, src=query)
    keys_tile = nl.ndarray((6, 24), dtype=nl.float32)
    nisa.dma_copy(dst=keys_tile, src=keys)
    product = nl.ndarray((4, 24), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=query_tile, moving=keys_tile)
    product_copy = nl.ndarray((4, 24), dtype=nl.float32)
    nisa.tensor_copy(dst=product_copy, src=product)
    tile = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.memset(dst=tile, value=0)
    lengths_tile = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.dma_copy(dst=lengths_tile, src=lengths)
    masked = nl.ndarray((4, 24), dtype=nl.float32)
    peak = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.range_select(dst=masked, on_true_tile=product_copy, comp_op0=nl.greater_equal, comp_op1=nl.less, bound0=tile, bound1=lengths_tile, reduce_res=peak)
    negative_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.tensor_scalar(dst=negative_result, data=peak, op0=nl.multiply, operand0=-1)
    powers = nl.ndarray((4, 24), dtype=nl.float32)
    total = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.activation_reduce(dst=powers, op=nl.exp, data=masked, bias=negative_result, reduce_op=nl.add, reduce_res=total)
    values_tile = nl.ndarray((24, 6), dtype=nl.float32)
    nisa.dma_copy(dst=values_tile, src=values)
    transposed = nl.ndarray((24, 4), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_transpose(dst=transposed, data=powers)
    stationary = nl.ndarray((24, 4), dtype=nl.float32)
    nisa.tensor_copy(dst=stationary, src=transposed)
    product_1 = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product_1, stationary=stationary, moving=values_tile)
    reciprocal_result = nl.ndarray((4, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=total)
    attended = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_scalar(dst=attended, data=product_1, op0=nl.multiply, operand0=reciprocal_result)
    nisa.dma_copy(dst=out, src=attended)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    query = np.zeros((6, 4), dtype=np.float32)
    keys = np.zeros((6, 24), dtype=np.float32)
    values = np.zeros((24, 6), dtype=np.float32)
    lengths = np.zeros((4, 1), dtype=np.float32)
    nki.simulate(decode_attention[1])(query, keys, values, lengths)
