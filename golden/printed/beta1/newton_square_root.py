import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def newton_square_root(x: nt.tensor[[1, 16], np.float32]):
    tile = nl.load(x)
    root = nisa.tensor_scalar(data=tile, op0=nl.add, operand0=1.0)
    again = nt.scalar(True)
    while again:
        divide_result = nl.divide(tile, root, dtype=np.float32)
        add_result = nisa.tensor_tensor(root, divide_result, op=nl.add)
        root[...] = nisa.tensor_scalar(data=add_result, op0=nl.multiply, operand0=0.5, reverse0=True)
        multiply_result = nisa.tensor_tensor(root, root, op=nl.multiply)
        subtract_result = nisa.tensor_tensor(multiply_result, tile, op=nl.subtract)
        abs_result = nisa.activation(op=nl.abs, data=subtract_result)
        error = nisa.tensor_reduce(nl.maximum, data=abs_result, axis=[1], keepdims=True)
        greater_result = nisa.tensor_scalar(data=error, op0=np.greater, operand0=1e-05, dtype=np.int32)
        again = nt.scalar(greater_result)
    out = nl.ndarray((1, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=root)
    return out


if __name__ == "__main__":
    x = np.zeros((1, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(newton_square_root, platform_target="trn1"), x)
