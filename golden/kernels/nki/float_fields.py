"""A float's exponent and its mantissa in [1, 2), read through an integer view."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def float_fields(x):
    bits = nl.load(x).view(nl.int32)
    exponent, mantissa = nl.ndarray(x.shape, nl.int32), nl.ndarray(x.shape, nl.float32)
    nisa.tensor_scalar(exponent, bits, nl.right_shift, 23, op1=nl.bitwise_and, operand1=255)
    nisa.tensor_scalar(exponent, exponent, nl.subtract, 127)
    nisa.tensor_scalar(mantissa.view(nl.int32), bits, nl.bitwise_and, 0x7FFFFF, op1=nl.bitwise_or, operand1=0x3F800000)
    exponent_out = nl.ndarray(exponent.shape, exponent.dtype, buffer=nl.shared_hbm)
    nl.store(exponent_out, exponent)
    mantissa_out = nl.ndarray(mantissa.shape, mantissa.dtype, buffer=nl.shared_hbm)
    nl.store(mantissa_out, mantissa)
    return exponent_out, mantissa_out


def reference(x):
    return np.frexp(x)[1] - 1, 2 * abs(np.frexp(x)[0])


if __name__ == "__main__":
    float_fields(100 * np.random.default_rng(0).standard_normal((4, 8), np.float32))
