"""Attention within each 2 by 3 window of an image, which a view cuts out."""

import nki
import nki.language as nl
import numpy as np


@nki.jit
def window_attention(image):
    out = nl.ndarray(image.shape, image.dtype, buffer=nl.shared_hbm)
    for y in range(0, 6, 2):
        for x in range(0, 9, 3):
            tokens = nl.load(image[:, y : y + 2, x : x + 3]).flatten_dims(1, 2)
            weights = nl.softmax(nl.copy(nl.matmul(tokens, tokens, transpose_x=True)))
            mixed = nl.copy(nl.matmul(tokens, nl.copy(nl.transpose(weights))))
            nl.store(out[:, y : y + 2, x : x + 3], mixed.reshape((4, 2, 3)))
    return out


def reference(image):
    cut = image.reshape(4, 3, 2, 3, 3)
    powers = np.exp(np.einsum("cyixj,cykxl->yxijkl", cut, cut))
    return np.einsum("yxijkl,cykxl->cyixj", powers / powers.sum((4, 5), keepdims=True), cut).reshape(image.shape)


if __name__ == "__main__":
    window_attention(np.random.default_rng(0).standard_normal((4, 6, 9), np.float32) / 2)
