import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


def products_address(idx, pdim_size, fdim_size):
    return idx[0] % 2 + 2, 0, 0


def staged_address(idx, pdim_size, fdim_size):
    return {(0,): (0, 1152), (1,): (0, 1024), (2,): (0, 1216), (3,): (0, 1088)}[tuple(idx)]


@trace
def gram_matrices(x: nt.tensor[[4, 8, 16], np.float32]):
    grams = nl.ndarray((4, 16, 16), dtype=np.float32, buffer=nl.shared_hbm)
    inputs = nl.ndarray((4, par_dim(8), 16), dtype=np.float32, buffer=nki.compiler.sbuf.mod_alloc(base_addr=0, num_free_tiles=(2,)))
    products = nl.ndarray((4, par_dim(16), 16), dtype=np.float32, buffer=nki.compiler.psum.alloc(products_address))
    staged = nl.ndarray((4, par_dim(16), 16), dtype=np.float32, buffer=nki.compiler.sbuf.alloc(staged_address))
    for i in nl.affine_range(4):
        inputs[i] = nl.load(x[i, :, :])
        products[i] = nisa.nc_matmul(inputs[i], inputs[i])
        staged[i] = nl.copy(products[i])
        nl.store(grams[i, :, :], value=staged[i])
    return grams


if __name__ == "__main__":
    x = np.zeros((4, 8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(gram_matrices, platform_target="trn1"), x)
