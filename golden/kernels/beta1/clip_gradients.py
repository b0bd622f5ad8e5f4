"""One norm over a list of tensors of different shapes, by which all are then scaled."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def clip_gradients(gradients):
    tiles = [nl.load(gradient) for gradient in gradients]
    energy = nl.zeros((1, 1), nl.float32)
    for tile in tiles:
        energy += nisa.tensor_partition_reduce(nl.add, nl.sum(tile * tile, axis=1, keepdims=True))
    factor = nl.minimum(2.0 * nl.rsqrt(energy), 1.0)
    outputs = [nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm) for tile in tiles]
    for out, tile in zip(outputs, tiles, strict=True):
        nl.store(out, tile * factor.broadcast_to((tile.shape[0], 1)))
    return outputs


def reference(gradients):
    norm = np.linalg.norm(np.concatenate(gradients, axis=None))
    return [gradient * min(1, 2 / norm) for gradient in gradients]


if __name__ == "__main__":
    random = np.random.default_rng(0)
    clip_gradients(
        [
            random.standard_normal((8, 4), np.float32),
            random.standard_normal((3, 10), np.float32),
            random.standard_normal((16, 2), np.float32),
        ],
    )
