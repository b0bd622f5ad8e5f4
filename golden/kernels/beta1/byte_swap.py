"""Changes endianness through a view of the same memory as bytes."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def byte_swap(words):
    octets = nl.load(words).view(nl.uint8)
    swapped = nl.ndarray(words.shape, words.dtype)
    row, word, byte = nl.mgrid[0:4, 0:5, 0:4]
    swapped.view(nl.uint8)[row, 4 * word + byte] = nl.copy(octets[row, 4 * word + 3 - byte])
    out = nl.ndarray(swapped.shape, swapped.dtype, buffer=nl.shared_hbm)
    nl.store(out, swapped)
    return out


def reference(words):
    return words.byteswap()


if __name__ == "__main__":
    byte_swap(np.random.default_rng(0).integers(0, 2**32, (4, 5), np.uint32))
