"""Instructions that choose between values, or search for them."""

import numpy as np

from .arithmetic import accumulate
from .tiles import cast, f32, ordered, snake, strided


def affine_select(call, on_true_tile, on_false_value, pred=None, pattern=None, channel_multiplier=0, **test):
    if pattern:
        pred = test["cmp_op"](int(test["offset"]) + strided([[channel_multiplier, on_true_tile.shape[0]], *pattern]), 0)
    return np.where(pred, cast(on_true_tile.read(), call.dtype), cast(on_false_value, call.dtype))


def copy_predicated(dst, src, predicate, reverse_pred=False):
    dst.write(src.read(), (predicate.read() != 0) != reverse_pred)


def select_reduce(predicate, on_true, on_false, reverse_pred, **reduction):
    result = np.where((predicate.read() != 0) != reverse_pred, f32(on_true), f32(on_false))
    return accumulate("vector", result, **reduction)


def range_select(on_true_tile, comp_op0, comp_op1, bound0, bound1, range_start, **reduction):
    index = range_start + np.arange(on_true_tile.shape[1])
    is_kept = comp_op0(index, f32(bound0)) & comp_op1(index, f32(bound1))
    return accumulate("vector", np.where(is_kept, f32(on_true_tile), np.finfo(np.float32).min), **reduction)


def matches(data, vals, slots):
    """Each of the slots in turn takes the first position that holds its value and is not yet taken."""
    positions = np.full(vals.shape, -1)
    for row, wanted, taken in zip(f32(data), f32(vals), positions, strict=True):
        for slot in slots:
            taken[slot] = next((at for at in np.flatnonzero(row == wanted[slot]) if at not in taken), -1)
    return positions


def nc_find_index8(call, data, vals):
    return matches(data, vals, range(8)).astype(call.dtype)


def nc_match_replace8(data, vals, imm, dst_idx=None):
    positions, result = matches(data, vals, range(7, -1, -1)), f32(data)
    np.put_along_axis(result, positions, imm, 1)
    if dst_idx:
        dst_idx.write(positions)
    return result


def topk(val_dst, idx_dst, src, n):
    """For one group of partitions and distinct values. The results run down the first column."""
    values, k = ordered(snake(src)[0, :n].astype(np.float32)), val_dst.shape[1]
    positions = np.argsort(values)[-k:]
    val_dst[:k, 0], idx_dst[:k, 0] = values[positions], positions


def sequence_bounds(segment_ids):
    ids = segment_ids.read()[0].tolist()
    edges = [0, *(at for at in range(1, len(ids)) if ids[at] != ids[at - 1]), len(ids)]
    starts = [max(edge for edge in edges if edge <= at) if own else len(ids) for at, own in enumerate(ids)]
    ends = [min(edge for edge in edges if edge > at) if own else -1 for at, own in enumerate(ids)]
    return [[starts, ends]]


def nonzero_with_count(dst, src, index_offset, padding_val):
    for row in range(0, src.shape[0], 16):
        found = np.flatnonzero(src.read()[row]) + index_offset
        dst[row] = [*found, *[padding_val] * (src.shape[1] - len(found)), len(found)]
