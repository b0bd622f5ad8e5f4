import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def activation_functions(values: nt.tensor[[8, 16], np.float32]):
    x = nl.load(values)
    results = nl.ndarray((8, 29, 16), dtype=np.float32)
    results[:, 0, :] = nisa.activation(op=nl.copy, data=x)
    results[:, 1, :] = nisa.activation(op=nl.square, data=x)
    results[:, 2, :] = nisa.activation(op=nl.sigmoid, data=x)
    results[:, 3, :] = nisa.activation(op=nl.relu, data=x)
    results[:, 4, :] = nisa.activation(op=nl.gelu, data=x)
    results[:, 5, :] = nisa.activation(op=nl.gelu_dx, data=x)
    results[:, 6, :] = nisa.activation(op=nl.gelu_apprx_tanh, data=x)
    results[:, 7, :] = nisa.activation(op=nl.gelu_apprx_sigmoid, data=x)
    results[:, 8, :] = nisa.activation(op=nl.silu, data=x)
    results[:, 9, :] = nisa.activation(op=nl.silu_dx, data=x)
    results[:, 10, :] = nisa.activation(op=nl.tanh, data=x)
    results[:, 11, :] = nisa.activation(op=nl.softplus, data=x)
    results[:, 12, :] = nisa.activation(op=nl.mish, data=x)
    results[:, 13, :] = nisa.activation(op=nl.erf, data=x)
    results[:, 14, :] = nisa.activation(op=nl.erf_dx, data=x)
    results[:, 15, :] = nisa.activation(op=nl.exp, data=x)
    results[:, 16, :] = nisa.activation(op=nl.log, data=x)
    results[:, 17, :] = nisa.activation(op=nl.sin, data=x)
    results[:, 18, :] = nisa.activation(op=nl.arctan, data=x)
    results[:, 19, :] = nisa.activation(op=nl.sqrt, data=x)
    results[:, 20, :] = nisa.activation(op=nl.rsqrt, data=x)
    results[:, 21, :] = nisa.activation(op=nl.reciprocal, data=x)
    results[:, 22, :] = nisa.activation(op=nl.sign, data=x)
    results[:, 23, :] = nisa.activation(op=nl.abs, data=x)
    results[:, 24, :] = nl.cos(x)
    results[:, 25, :] = nl.tan(x)
    results[:, 26, :] = nl.floor(x)
    results[:, 27, :] = nl.ceil(x)
    results[:, 28, :] = nl.trunc(x)
    out = nl.ndarray((8, 29, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(activation_functions, platform_target="trn1"), values)
