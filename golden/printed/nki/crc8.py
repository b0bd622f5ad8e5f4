import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def crc8(messages: "uint8[8, 3]"):
    out = nl.ndarray((8, 1), dtype=nl.uint8, buffer=nl.shared_hbm)
    octets = nl.ndarray((8, 3), dtype=nl.uint8)
    nisa.dma_copy(dst=octets, src=messages)
    check = nl.ndarray((8, 1), dtype=nl.uint8)
    nisa.memset(dst=check, value=0)
    for at in range(3):
        nisa.tensor_tensor(dst=check, data1=check, data2=octets[:, at], op=nl.bitwise_xor)
        for j in range(8):
            right_shift_result = nl.ndarray((8, 1), dtype=nl.uint8)
            nisa.tensor_scalar(dst=right_shift_result, data=check, op0=nl.right_shift, operand0=7)
            feedback = nl.ndarray((8, 1), dtype=nl.uint8)
            nisa.tensor_scalar(dst=feedback, data=right_shift_result, op0=nl.multiply, operand0=7)
            left_shift_result = nl.ndarray((8, 1), dtype=nl.uint8)
            nisa.tensor_scalar(dst=left_shift_result, data=check, op0=nl.left_shift, operand0=1)
            nisa.tensor_tensor(dst=check, data1=left_shift_result, data2=feedback, op=nl.bitwise_xor)
    nisa.dma_copy(dst=out, src=check)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    messages = np.zeros((8, 3), dtype=np.uint8)
    nki.simulate(crc8[1])(messages)
