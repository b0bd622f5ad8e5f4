"""Softmax over rows whose count is no multiple of the tile's, with the sum fused into the exponential."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def softmax(logits):
    rows, columns = logits.shape
    out = nl.ndarray(logits.shape, logits.dtype, buffer=nl.shared_hbm)
    i_p, i_f = nl.mgrid[0:128, 0:columns]
    for block in nl.affine_range((rows + 127) // 128):
        row = block * 128 + i_p
        x = nl.load(logits[row, i_f], mask=row < rows)
        shift = nisa.tensor_reduce(nl.maximum, x, axis=1, negate=True, mask=row < rows)
        total = nl.ndarray((128, 1), np.float32)
        powers = nisa.activation_reduce(nl.exp, x, bias=shift, reduce_op=nl.add, reduce_res=total, mask=row < rows)
        scale = nisa.reciprocal(total, mask=row < rows)
        nl.store(out[row, i_f], nl.multiply(powers, scale, mask=row < rows), mask=row < rows)
    return out


def reference(logits):
    powers = np.exp(logits.astype(np.float64))
    return powers / powers.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    softmax(np.random.default_rng(0).standard_normal((150, 40), np.float32))
