import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def morton_codes(points: "uint32[4, 6, 2]"):
    out = nl.ndarray((4, 6), dtype=nl.uint32, buffer=nl.shared_hbm)
    spread = nl.ndarray((4, 6, 2), dtype=nl.uint32)
    nisa.dma_copy(dst=spread, src=points)
    left_shift_result = nl.ndarray((4, 6, 2), dtype=nl.uint32)
    nisa.tensor_scalar(dst=left_shift_result, data=spread, op0=nl.left_shift, operand0=4)
    bitwise_or_result = []
    for slot in range(3):
        bitwise_or_result.append(nl.ndarray((4, 6, 2), dtype=nl.uint32))
    nisa.tensor_tensor(dst=bitwise_or_result[0], data1=spread, data2=left_shift_result, op=nl.bitwise_or)
    for shift in range(2):
        spread_1 = nl.ndarray((4, 6, 2), dtype=nl.uint32)
        nisa.tensor_scalar(dst=spread_1, data=bitwise_or_result[shift], op0=nl.bitwise_and, operand0=9252 * shift + 3855)
        left_shift_result_1 = nl.ndarray((4, 6, 2), dtype=nl.uint32)
        nisa.tensor_scalar(dst=left_shift_result_1, data=spread_1, op0=nl.left_shift, operand0=2 - shift)
        nisa.tensor_tensor(dst=bitwise_or_result[shift + 1], data1=spread_1, data2=left_shift_result_1, op=nl.bitwise_or)
    spread_2 = nl.ndarray((4, 6, 2), dtype=nl.uint32)
    nisa.tensor_scalar(dst=spread_2, data=bitwise_or_result[2], op0=nl.bitwise_and, operand0=21845)
    left_shift_result_2 = nl.ndarray((4, 6), dtype=nl.uint32)
    nisa.tensor_scalar(dst=left_shift_result_2, data=spread_2[:, :, 1], op0=nl.left_shift, operand0=1)
    code = nl.ndarray((4, 6), dtype=nl.uint32)
    nisa.tensor_tensor(dst=code, data1=spread_2[:, :, 0], data2=left_shift_result_2, op=nl.bitwise_or)
    nisa.dma_copy(dst=out, src=code)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    points = np.zeros((4, 6, 2), dtype=np.uint32)
    nki.simulate(morton_codes[1])(points)
