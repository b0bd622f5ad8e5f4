"""A checksum of each partition's bytes, a bit at a time in two nested loops."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def crc8(messages):
    octets, check = nl.load(messages), nl.zeros((8, 1), nl.uint8)
    for at in range(messages.shape[1]):
        nisa.tensor_tensor(check, check, octets[:, at : at + 1], nl.bitwise_xor)
        for _ in range(8):
            feedback = nl.multiply(nl.right_shift(check, 7), 7)
            nisa.tensor_tensor(check, nl.left_shift(check, 1), feedback, nl.bitwise_xor)
    out = nl.ndarray(check.shape, check.dtype, buffer=nl.shared_hbm)
    nl.store(out, check)
    return out


def reference(messages):
    def remainder(number):
        while number > 255:
            number ^= 0x107 << number.bit_length() - 9
        return number

    return np.array([[remainder(int.from_bytes(row.tobytes()) << 8)] for row in messages])


if __name__ == "__main__":
    crc8(np.random.default_rng(0).integers(0, 256, (8, 3), np.uint8))
