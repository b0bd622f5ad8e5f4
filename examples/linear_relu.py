"""A dense layer in bfloat16: products accumulate in PSUM, and one activation adds the bias and applies ReLU."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def linear_relu(weights, x, bias):
    depth, features = weights.shape
    out = nl.ndarray((features, x.shape[1]), dtype=x.dtype, buffer=nl.shared_hbm)
    total = nl.zeros(out.shape, dtype=nl.float32, buffer=nl.psum)
    for k in nl.affine_range(depth // 128):
        weight_tile = nl.load(weights[nl.ds(k * 128, 128), :])
        x_tile = nl.load(x[nl.ds(k * 128, 128), :])
        total += nisa.nc_matmul(weight_tile, x_tile)
    bias_tile = nl.load(bias)
    activated = nisa.activation(nl.relu, total, bias=bias_tile, dtype=x.dtype)
    nl.store(out, activated)
    return out


if __name__ == "__main__":
    random = np.random.default_rng(0)
    weights = random.standard_normal((384, 64)).astype(nl.bfloat16)
    x = random.standard_normal((384, 96)).astype(nl.bfloat16)
    bias = random.standard_normal((64, 1), np.float32)
    expected = np.maximum(weights.astype(np.float64).T @ x.astype(np.float64) + bias, 0)
    np.testing.assert_allclose(linear_relu(weights, x, bias).astype(np.float64), expected, rtol=2**-8, atol=1e-4)
    print("linear_relu matches numpy")
