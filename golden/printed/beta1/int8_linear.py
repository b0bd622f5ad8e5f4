import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def int8_linear(x: nt.tensor[[16, 6], nl.bfloat16], weights: nt.tensor[[16, 8], np.int8], scales: nt.tensor[[8, 1], np.float32], bias: nt.tensor[[8, 1], np.float32]):
    weights_tile = nl.load(weights, dtype=nl.bfloat16)
    x_tile = nl.load(x)
    product = nisa.nc_matmul(weights_tile, x_tile)
    scales_tile = nl.load(scales)
    bias_tile = nl.load(bias)
    result = nisa.activation(op=nl.relu, data=product, bias=bias_tile, scale=scales_tile)
    out = nl.ndarray((8, 6), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=result)
    return out


if __name__ == "__main__":
    x = np.zeros((16, 6), dtype=nl.bfloat16)
    weights = np.zeros((16, 8), dtype=np.int8)
    scales = np.zeros((8, 1), dtype=np.float32)
    bias = np.zeros((8, 1), dtype=np.float32)
    nki.simulate_kernel(nki.jit(int8_linear, platform_target="trn1"), x, weights, scales, bias)
