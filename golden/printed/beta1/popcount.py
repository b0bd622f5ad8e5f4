import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def popcount(words: nt.tensor[[4, 12], np.uint16]):
    counts = nl.load(words)
    high = nisa.tensor_scalar(data=counts, op0=nl.right_shift, operand0=1, op1=nl.bitwise_and, operand1=21845)
    bitwise_and_result = nisa.tensor_scalar(data=counts, op0=nl.bitwise_and, operand0=21845)
    counts_1 = nisa.tensor_tensor(bitwise_and_result, high, op=nl.add)
    high_1 = nisa.tensor_scalar(data=counts_1, op0=nl.right_shift, operand0=2, op1=nl.bitwise_and, operand1=13107)
    bitwise_and_result_1 = nisa.tensor_scalar(data=counts_1, op0=nl.bitwise_and, operand0=13107)
    counts_2 = nisa.tensor_tensor(bitwise_and_result_1, high_1, op=nl.add)
    high_2 = nisa.tensor_scalar(data=counts_2, op0=nl.right_shift, operand0=4, op1=nl.bitwise_and, operand1=3855)
    bitwise_and_result_2 = nisa.tensor_scalar(data=counts_2, op0=nl.bitwise_and, operand0=3855)
    counts_3 = nisa.tensor_tensor(bitwise_and_result_2, high_2, op=nl.add)
    high_3 = nisa.tensor_scalar(data=counts_3, op0=nl.right_shift, operand0=8, op1=nl.bitwise_and, operand1=255)
    bitwise_and_result_3 = nisa.tensor_scalar(data=counts_3, op0=nl.bitwise_and, operand0=255)
    counts_4 = nisa.tensor_tensor(bitwise_and_result_3, high_3, op=nl.add)
    out = nl.ndarray((4, 12), dtype=np.uint16, buffer=nl.shared_hbm)
    nl.store(out, value=counts_4)
    return out


if __name__ == "__main__":
    words = np.zeros((4, 12), dtype=np.uint16)
    nki.simulate_kernel(nki.jit(popcount, platform_target="trn1"), words)
