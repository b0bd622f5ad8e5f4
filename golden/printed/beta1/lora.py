import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def lora(x: nt.tensor[[16, 10], np.float32], weight: nt.tensor[[16, 12], np.float32], down: nt.tensor[[16, 2], np.float32], up: nt.tensor[[2, 12], np.float32]):
    tokens = nl.load(x)
    down_tile = nl.load(down)
    matmul_result = nisa.nc_matmul(down_tile, tokens)
    narrow = nisa.tensor_scalar(data=matmul_result, op0=nl.multiply, operand0=0.25)
    total = nl.zeros((12, 10), dtype=np.float32, buffer=nl.psum)
    weight_tile = nl.load(weight)
    total[...] += nisa.nc_matmul(weight_tile, tokens)
    up_tile = nl.load(up)
    total[...] += nisa.nc_matmul(up_tile, narrow)
    out = nl.ndarray((12, 10), dtype=np.float32, buffer=nl.shared_hbm)
    total_sbuf = nl.copy(total)
    nl.store(out, value=total_sbuf)
    return out


if __name__ == "__main__":
    x = np.zeros((16, 10), dtype=np.float32)
    weight = np.zeros((16, 12), dtype=np.float32)
    down = np.zeros((16, 2), dtype=np.float32)
    up = np.zeros((2, 12), dtype=np.float32)
    nki.simulate_kernel(nki.jit(lora, platform_target="trn1"), x, weight, down, up)
