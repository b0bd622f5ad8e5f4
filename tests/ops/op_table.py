"""One row for each op: how to call it, and what the maths says that it gives.

A call gets tiles: `x` and `y` of 32 partitions by 16 elements, `column`, `flags`, `places`, and `dst`
to write if it returns nothing. `t.masked` holds its `mask=`. A reference gets the same names as
float64 matrices, with `active` for the mask and `old` for what `dst` held.
"""

from collections.abc import Callable
from typing import NamedTuple

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

PARTITIONS, FREE = 32, 16
SHUFFLE = [(5 * partition + 3) % 32 for partition in range(32)]


class Result(NamedTuple):
    """A result's shape, if it is not the input's, and the part of it that a mask lets be written."""

    shape: tuple | None
    written: Callable


def per_row(size):
    return Result((PARTITIONS, size), lambda active: active.any(axis=1, keepdims=True))


ALIKE = Result(None, lambda active: active)
PER_COLUMN = Result((1, FREE), lambda active: active.any(axis=0, keepdims=True))
TRANSPOSED = Result((FREE, PARTITIONS), np.transpose)
PRODUCT = Result((FREE, FREE), lambda active: active.any(axis=0)[:, None])


class Row(NamedTuple):
    call: Callable
    reference: Callable
    result: Result = ALIKE
    lacks: tuple = ()  # The features that do not apply to the op.
    dtype: type | None = None  # Of the result, if it is not that of `x`.
    writes_hbm: bool = False
    tolerance: float = 1e-5


def average(a, values):
    return values.sum(axis=1, keepdims=True, where=a.active) / np.maximum(a.active.sum(axis=1, keepdims=True), 1)


def variance(a):
    return average(a, (a.x - average(a, a.x)) ** 2)


def softmax(a):
    return np.exp(a.x) / np.maximum(np.exp(a.x).sum(axis=1, keepdims=True, where=a.active), 1e-30)


def scan(a):
    state = a.column[:, 0]
    return np.stack([state := np.minimum(x + state, y) for x, y in zip(a.x.T, a.y.T, strict=True)], axis=1)


def bn_stats(a):
    halves = a.x[:, : a.width : 2], a.x[:, 1 : a.width : 2]
    count = np.full(PARTITIONS, a.width / 2)
    return np.column_stack([stat for half in halves for stat in (count, half.mean(axis=1), half.var(axis=1) * count)])


def bn_aggr(t):
    stats = nisa.bn_stats(t.x, dtype=np.float32, **t.masked)
    return nisa.bn_aggr(stats, mask=t.row_mask)


def ranking(a):
    """The positions of each row's eight largest values. Equal values come in the order of their positions."""
    return np.argsort(-a.x[:, : a.width], axis=1, kind="stable")[:, :8]


def without_largest(a):
    result = a.x.copy()
    np.put_along_axis(result, ranking(a), -5, axis=1)
    return result


def in_window(a):
    return np.where((np.arange(FREE) + 2 >= a.column + 5) & (np.arange(FREE) + 2 < a.column + 11), a.x, -6)


def range_select(t, **options):
    bounds = {"bound0": t.column + 5, "bound1": t.column + 11, "range_start": 2, "on_false_value": -6.0}
    return nisa.range_select(on_true_tile=t.x, comp_op0=np.greater_equal, comp_op1=np.less, **bounds, **options)


def largest(a, values):
    return values.max(axis=1, keepdims=True, where=a.active, initial=-100)


def local_gather(t):
    index = nl.copy(t.places.reshape((PARTITIONS, FREE))[:, 0], dtype=np.uint16)
    return nisa.local_gather(t.x, index, mask=t.gather_mask)


def shared_places(a):
    return a.places[:, 0].reshape(2, 16).repeat(16, axis=0)


def sequence_bounds(t):
    ids = nl.add(t.flags[0:1], 1, dtype=np.int32)
    return nisa.sequence_bounds(segment_ids=ids)


def runs(a):
    edges = np.array([0, *np.flatnonzero(np.diff(a.flags[0])) + 1, FREE])
    run = np.searchsorted(edges, np.arange(FREE), side="right")
    return np.concatenate([edges[run - 1], edges[run]])[None]


def at_offset(t, whole):
    """The setting's view of a whole tile, from an offset that is known only at run time."""
    *others, last = t.grid
    return whole[(*others, nl.full((1, 1), t.step - 1, np.int32)[0, 0] + t.step * last)]


def loop_reduce(t):
    for k in nl.affine_range(3):
        t.dst[...] = nl.loop_reduce(t.y, np.add, loop_indices=[k], **t.masked)


def atomic_rmw(t):
    rows = nisa.iota(nl.arange(PARTITIONS)[:, None], np.int32)
    _, *free = t.grid
    nl.atomic_rmw(t.dst[(rows, *free)], t.x, np.add, **t.masked)


def accumulated_matmul(t):
    total = nl.zeros((FREE, *t.y.shape[1:]), np.float32, buffer=nl.psum)
    for _ in nl.affine_range(2):
        total += nisa.nc_matmul(t.x, t.y)
    return total


def negate(inputs, outputs, scalars):
    outputs[0][...] = -inputs[0]


def discard(result):
    """For a call that is made for its `reduce_res`."""


RESET = {"reduce_cmd": nisa.reduce_cmd.reset_reduce}
NO_MASK, NO_TRIANGLE = ("rectangle", "triangle"), ("triangle",)

ROWS = {
    "activation": Row(
        lambda t: nisa.activation(nl.tanh, t.x, scale=0.5, bias=t.column, **t.masked),
        lambda a: np.tanh(a.x / 2 + a.column),
    ),
    "activation_reduce": Row(
        lambda t: discard(nisa.activation_reduce(nl.relu, t.x, reduce_op=nl.add, reduce_res=t.dst, **t.masked)),
        lambda a: np.maximum(a.x, 0).sum(axis=1, keepdims=True, where=a.active),
        per_row(1),
    ),
    "reciprocal": Row(lambda t: nisa.reciprocal(t.x, **t.masked), lambda a: 1 / a.x),
    "tensor_tensor": Row(lambda t: nisa.tensor_tensor(t.x, t.y, nl.subtract, **t.masked), lambda a: a.x - a.y),
    "tensor_scalar": Row(
        lambda t: nisa.tensor_scalar(t.x, nl.subtract, t.column, True, nl.multiply, 3.0, **t.masked),
        lambda a: (a.column - a.x) * 3,
    ),
    "scalar_tensor_tensor": Row(
        lambda t: nisa.scalar_tensor_tensor(
            data=t.x, op0=nl.multiply, operand0=t.column, op1=nl.subtract, operand1=t.y, **t.masked
        ),
        lambda a: a.x * a.column - a.y,
    ),
    "tensor_scalar_reduce": Row(
        lambda t: discard(
            nisa.tensor_scalar_reduce(
                data=t.x, op0=nl.add, operand0=t.column, reduce_op=nl.max, reduce_res=t.dst, **t.masked
            )
        ),
        lambda a: largest(a, a.x + a.column),
        per_row(1),
    ),
    "dropout": Row(
        lambda t: nisa.dropout(t.x, nl.greater(t.column, 0, dtype=np.float32), **t.masked),
        lambda a: np.where(a.column > 0, 0, a.x),
    ),
    "rand": Row(lambda t: nl.rand(t.x.shape, t.x.dtype, **t.masked), lambda a: 0 * a.x + 0.5, tolerance=0.5),
    "nc_matmul": Row(
        lambda t: nisa.nc_matmul(t.x[t.mask], t.y) if t.masked else nisa.nc_matmul(t.x, t.y),
        lambda a: (a.x * a.active).T @ a.y,
        PRODUCT,
    ),
    "nc_matmul +=": Row(accumulated_matmul, lambda a: 2 * a.x.T @ a.y, PRODUCT, NO_MASK),
    "nc_transpose": Row(lambda t: nisa.nc_transpose(t.x, **t.masked), lambda a: a.x.T, TRANSPOSED),
    "nc_transpose on tensor": Row(
        lambda t: nisa.nc_transpose(t.x, engine=nisa.tensor_engine, **t.masked), lambda a: a.x.T, TRANSPOSED
    ),
    "dma_transpose": Row(lambda t: nisa.dma_transpose(t.x, **t.masked), lambda a: a.x.T, TRANSPOSED, ("rank 3",)),
    "load_transpose2d": Row(
        lambda t: nl.load_transpose2d(t.x_hbm, **t.masked), lambda a: a.x.T, TRANSPOSED, ("rank 3",)
    ),
    "load": Row(lambda t: nl.load(t.x_hbm, **t.masked), lambda a: a.x),
    "store": Row(lambda t: nl.store(t.dst, t.x, **t.masked), lambda a: a.x, writes_hbm=True),
    "store a number": Row(lambda t: nl.store(t.dst, 1.5, **t.masked), lambda a: 0 * a.x + 1.5, writes_hbm=True),
    "dma_copy": Row(lambda t: nisa.dma_copy(dst=t.dst, src=t.y, dst_rmw_op=np.add, **t.masked), lambda a: a.old + a.y),
    "atomic_rmw": Row(atomic_rmw, lambda a: a.old + a.x, writes_hbm=True),
    "tensor_copy": Row(lambda t: nisa.tensor_copy(t.y, **t.masked), lambda a: a.y),
    "tensor_copy_dynamic_src": Row(
        lambda t: nisa.tensor_copy_dynamic_src(at_offset(t, t.whole_y), **t.masked), lambda a: a.y
    ),
    "tensor_copy_dynamic_dst": Row(
        lambda t: nisa.tensor_copy_dynamic_dst(dst=at_offset(t, t.whole_dst), src=t.y, **t.masked), lambda a: a.y
    ),
    "broadcast_to": Row(lambda t: nl.broadcast_to(t.x[0:1], shape=t.x.shape, **t.masked), lambda a: a.x[:1] + 0 * a.x),
    "memset": Row(lambda t: nisa.memset(t.x.shape, 0.3, t.x.dtype, **t.masked), lambda a: 0 * a.x + 0.3),
    "iota": Row(lambda t: nisa.iota(t.i_p - 2 * t.i_f, t.x.dtype, **t.masked), lambda a: a.i_p - 2 * a.i_f),
    "nc_stream_shuffle": Row(lambda t: nisa.nc_stream_shuffle(t.x, t.dst, SHUFFLE, **t.masked), lambda a: a.x[SHUFFLE]),
    "local_gather": Row(local_gather, lambda a: np.take_along_axis(a.x, shared_places(a), axis=1)),
    "gather_flattened": Row(
        lambda t: nl.gather_flattened(t.x, t.places, **t.masked), lambda a: np.take_along_axis(a.x, a.places, axis=1)
    ),
    "tensor_reduce": Row(
        lambda t: nisa.tensor_reduce(nl.maximum, t.x, t.free_axes, negate=True, **t.masked),
        lambda a: -largest(a, a.x),
        per_row(1),
    ),
    "tensor_partition_reduce": Row(
        lambda t: nisa.tensor_partition_reduce(nl.add, t.x, **t.masked),
        lambda a: a.x.sum(axis=0, keepdims=True, where=a.active),
        PER_COLUMN,
    ),
    "loop_reduce": Row(loop_reduce, lambda a: a.rounded(a.rounded(a.old + a.y) + a.y) + a.y),
    "all_reduce": Row(lambda t: nl.all_reduce(t.x, np.add, program_axes=0, **t.masked), lambda a: 2 * a.x),
    "tensor_tensor_scan": Row(
        lambda t: nisa.tensor_tensor_scan(t.x, t.y, t.column, nl.add, nl.minimum, **t.masked), scan, lacks=NO_TRIANGLE
    ),
    "tensor_scalar_cumulative": Row(
        lambda t: nisa.tensor_scalar_cumulative(t.dst, t.x, nl.multiply, nl.add, t.column, **t.masked),
        lambda a: np.cumsum(a.x * a.column, axis=1),
        lacks=NO_TRIANGLE,
    ),
    "bn_stats": Row(lambda t: nisa.bn_stats(t.x, **t.masked), bn_stats, per_row(6), NO_TRIANGLE),
    "bn_aggr": Row(bn_aggr, lambda a: np.hstack([average(a, a.x), variance(a)]), per_row(2), NO_TRIANGLE),
    "where": Row(lambda t: nl.where(t.flags, t.x, t.y, **t.masked), lambda a: np.where(a.flags, a.x, a.y)),
    "where by position": Row(
        lambda t: nl.where((t.i_f > 3) & (t.i_p < 9), t.x, t.column, **t.masked),
        lambda a: np.where((a.i_f > 3) & (a.i_p < 9), a.x, a.column),
    ),
    "tensor_copy_predicated": Row(
        lambda t: nisa.tensor_copy_predicated(src=t.y, dst=t.dst, predicate=t.flags, **t.masked),
        lambda a: np.where(a.flags, a.y, a.old),
    ),
    "affine_select": Row(
        lambda t: nisa.affine_select(2 * t.i_f > t.i_p, t.x, -6.0, **t.masked),
        lambda a: np.where(2 * a.i_f > a.i_p, a.x, -6),
    ),
    "range_select": Row(lambda t: range_select(t, **t.masked), in_window),
    "range_select's maximum": Row(
        lambda t: discard(range_select(t, reduce_res=t.dst, **RESET, **t.masked)),
        lambda a: largest(a, in_window(a)),
        per_row(1),
    ),
    "select_reduce": Row(
        lambda t: nisa.select_reduce(dst=t.dst, predicate=t.flags, on_true=t.x, on_false=t.column, **t.masked),
        lambda a: np.where(a.flags, a.x, a.column),
    ),
    "select_reduce's maximum": Row(
        lambda t: nisa.select_reduce(
            dst=t.y, predicate=t.flags, on_true=t.x, on_false=-6.0, reduce_res=t.dst, **RESET, **t.masked
        ),
        lambda a: largest(a, np.where(a.flags, a.x, -6)),
        per_row(1),
    ),
    "max8": Row(
        lambda t: nisa.max8(src=t.x, **t.masked),
        lambda a: np.take_along_axis(a.x, ranking(a), axis=1),
        per_row(8),
        NO_TRIANGLE,
    ),
    "nc_find_index8": Row(
        lambda t: nisa.nc_find_index8(data=t.x, vals=nisa.max8(src=t.x, **t.masked), **t.masked),
        ranking,
        per_row(8),
        NO_TRIANGLE,
        np.uint32,
    ),
    "nc_match_replace8": Row(
        lambda t: nisa.nc_match_replace8(data=t.x, vals=nisa.max8(src=t.x, **t.masked), imm=-5.0, **t.masked),
        without_largest,
        lacks=NO_TRIANGLE,
    ),
    "sequence_bounds": Row(sequence_bounds, runs, Result((1, 2 * FREE), np.any), (*NO_MASK, "narrow"), np.int32),
    "builtin_custom_op": Row(
        lambda t: nisa.builtin_custom_op("negate", "lib.so", "1", "1", [t.x], [t.dst], simulate=negate),
        lambda a: -a.x,
        lacks=NO_MASK,
    ),
    "extended_inst": Row(
        lambda t: nisa.extended_inst(0xF0, mem_reads=[t.x], mem_writes=[t.dst], simulate=negate),
        lambda a: -a.x,
        lacks=NO_MASK,
    ),
    "divide by a column": Row(lambda t: nl.divide(t.x, t.column, **t.masked), lambda a: a.x / a.column),
    "subtract from a row": Row(lambda t: nl.subtract(t.y[0:1], t.x, **t.masked), lambda a: a.y[:1] - a.x),
    "mod": Row(lambda t: nl.mod(t.x, t.y, **t.masked), lambda a: a.x % a.y),
    "floor": Row(lambda t: nl.floor(t.x, **t.masked), lambda a: np.floor(a.x)),
    "mean": Row(lambda t: nl.mean(t.x, t.free_axes, **t.masked), lambda a: average(a, a.x), per_row(1), NO_TRIANGLE),
    "var": Row(lambda t: nl.var(t.x, t.free_axes, **t.masked), variance, per_row(1), NO_TRIANGLE),
    "softmax": Row(lambda t: nl.softmax(t.x, t.free_axes, **t.masked), softmax),
    "rms_norm": Row(
        lambda t: nl.rms_norm(t.x, t.y, t.free_axes, FREE, **t.masked),
        lambda a: a.x / np.sqrt((a.x**2).sum(axis=1, keepdims=True, where=a.active) / FREE + 1e-6) * a.y,
    ),
}
