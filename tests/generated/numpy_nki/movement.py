"""Instructions that move data, or make it from indices."""

import numpy as np

from .tiles import f32, snake, strided


def iota(call, expr=None, pattern=None, offset=0, channel_multiplier=0):
    return int(offset) + strided([[channel_multiplier, call.dst.shape[0]], *pattern]) if pattern else expr


def store(dst, value, mask=True):
    dst.write(value.read(), mask)


def gather(data, indices):
    return np.take_along_axis(data.read(), indices.read().astype(int), 1)


def local_gather(src_buffer, index, num_elem_per_idx, num_valid_indices):
    offsets = snake(index)[:, :num_valid_indices, None] + np.arange(num_elem_per_idx)
    return np.take_along_axis(src_buffer.read(), offsets.reshape(len(offsets), -1), 1)


def nc_stream_shuffle(dst, src, shuffle_mask):
    values = src.read()
    for row in range(dst.shape[0]):
        if shuffle_mask[row % 32] != 255:
            dst[row] = values[row - row % 32 + shuffle_mask[row % 32]]


def atomic_rmw(dst, value, op):
    for row, terms in enumerate(f32(value)):
        dst[row].write(terms, fold=op)


def call_back(callback, reads, writes, scalars=()):
    outputs = [tile.read() for tile in writes]
    callback([tile.read() for tile in reads], outputs, scalars)
    for tile, values in zip(writes, outputs, strict=True):
        tile.write(values)
