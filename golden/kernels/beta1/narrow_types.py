"""A round trip through each type, which shows what that type keeps of a float32."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np

TYPES = (nl.bfloat16, nl.float16, nl.float8_e4m3, nl.float8_e4m3fn, nl.float8_e5m2, nl.tfloat32)
INTEGERS = (nl.int8, nl.uint8, nl.int16, nl.uint16, nl.int32, nl.uint32)
TOLERANCE = 0


@nki.jit
def narrow_types(values):
    x = nl.load(values)
    results = nl.ndarray((8, len(TYPES) + len(INTEGERS) + 1, 16), np.float32)
    for at, dtype in enumerate((*TYPES, *INTEGERS, nl.bool_)):
        results[:, at] = nl.copy(x, dtype=dtype)
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    fraction, exponent = np.frexp(values)
    floats = [np.ldexp(np.rint(fraction * 2**digits), exponent - digits) for digits in (8, 11, 4, 4, 3, 11)]
    integers = [np.clip(np.rint(values), np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in INTEGERS]
    return np.stack([*floats, *integers, values != 0], axis=1)


if __name__ == "__main__":
    narrow_types(np.linspace(-200, 200, 128, dtype=np.float32).reshape(8, 16))
