import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def bit_operators(words: nt.tensor[[8, 16], np.uint32], counts: nt.tensor[[8, 16], np.uint32]):
    x = nl.load(words)
    count = nl.load(counts)
    results = nl.ndarray((8, 17, 16), dtype=np.uint32)
    results[:, 0, :] = nisa.tensor_tensor(x, count, op=nl.bitwise_and)
    results[:, 1, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_and, operand0=5)
    results[:, 2, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=255, op1=nl.bitwise_and, operand1=count[:, 0])
    results[:, 3, :] = nisa.tensor_tensor(x, count, op=nl.bitwise_or)
    results[:, 4, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_or, operand0=5)
    results[:, 5, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=255, op1=nl.bitwise_or, operand1=count[:, 0])
    results[:, 6, :] = nisa.tensor_tensor(x, count, op=nl.bitwise_xor)
    results[:, 7, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=5)
    results[:, 8, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=255, op1=nl.bitwise_xor, operand1=count[:, 0])
    results[:, 9, :] = nisa.tensor_tensor(x, count, op=nl.left_shift)
    results[:, 10, :] = nisa.tensor_scalar(data=x, op0=nl.left_shift, operand0=5)
    results[:, 11, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=255, op1=nl.left_shift, operand1=count[:, 0])
    results[:, 12, :] = nisa.tensor_tensor(x, count, op=nl.right_shift)
    results[:, 13, :] = nisa.tensor_scalar(data=x, op0=nl.right_shift, operand0=5)
    results[:, 14, :] = nisa.tensor_scalar(data=x, op0=nl.bitwise_xor, operand0=255, op1=nl.right_shift, operand1=count[:, 0])
    results[:, 15, :] = nisa.tensor_scalar(data=x, op0=nl.invert, operand0=0)
    results[:, 16, :] = nisa.tensor_scalar(data=x, op0=nl.right_shift, operand0=4, op1=nl.invert, operand1=0)
    out = nl.ndarray((8, 17, 16), dtype=np.uint32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    words = np.zeros((8, 16), dtype=np.uint32)
    counts = np.zeros((8, 16), dtype=np.uint32)
    nki.simulate_kernel(nki.jit(bit_operators, platform_target="trn1"), words, counts)
