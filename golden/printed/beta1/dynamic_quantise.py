import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def dynamic_quantise(x: nt.tensor[[6, 16], np.float32]):
    tile = nl.load(x)
    abs_result = nisa.activation(op=nl.abs, data=tile)
    maximum_result = nisa.tensor_reduce(nl.maximum, data=abs_result, axis=[1], keepdims=True)
    scale = nl.divide(maximum_result, 127.0, dtype=np.float32)
    levels = nl.divide(tile, scale, dtype=np.int8)
    levels_out = nl.ndarray((6, 16), dtype=np.int8, buffer=nl.shared_hbm)
    nl.store(levels_out, value=levels)
    scale_out = nl.ndarray((6, 1), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(scale_out, value=scale)
    return levels_out, scale_out


if __name__ == "__main__":
    x = np.zeros((6, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(dynamic_quantise, platform_target="trn1"), x)
