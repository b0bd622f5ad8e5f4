"""Addresses from `mod_alloc`, and from allocator functions that are regular and that are not."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


def alternating_banks(idx, pdim_size, fdim_size):
    return 2 + idx[0] % 2, 0, 0


def scattered(idx, pdim_size, fdim_size):
    return 0, 1024 + (2, 0, 3, 1)[idx[0]] * fdim_size


@nki.jit
def gram_matrices(x):
    grams = nl.ndarray((4, 16, 16), dtype=x.dtype, buffer=nl.shared_hbm)
    inputs = nl.ndarray(
        (4, nl.par_dim(8), 16), x.dtype, buffer=nki.compiler.sbuf.mod_alloc(base_addr=0, num_free_tiles=(2,))
    )
    products = nl.ndarray((4, nl.par_dim(16), 16), np.float32, buffer=nki.compiler.psum.alloc(alternating_banks))
    staged = nl.ndarray((4, nl.par_dim(16), 16), x.dtype, buffer=nki.compiler.sbuf.alloc(scattered))
    for i in nl.affine_range(4):
        inputs[i] = nl.load(x[i])
        products[i] = nisa.nc_matmul(inputs[i], inputs[i])
        staged[i] = nl.copy(products[i])
        nl.store(grams[i], staged[i])
    return grams


def reference(x):
    return x.swapaxes(1, 2) @ x


if __name__ == "__main__":
    random = np.random.default_rng(0)
    gram_matrices(random.random((4, 8, 16), np.float32))
