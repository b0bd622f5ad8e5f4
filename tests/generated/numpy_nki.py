"""The part of NKI that generated kernels use, run eagerly in plain numpy. It shares no code with the product.

Python runs every loop and program. A tile is a flat array and the position of each of its elements in that.
"""

import contextlib
import itertools
import math
from types import SimpleNamespace

import ml_dtypes
import numpy as np

DTYPES = {
    name: np.dtype(getattr(ml_dtypes, name, name))
    for name in "float32 float16 bfloat16 float8_e4m3 float8_e5m2 int32 int16 int8 uint32 uint16 uint8".split()  # noqa: SIM905
}
launch = SimpleNamespace(ids=(), shared=[], allocated=0, summed=0.0, reads_unwritten_psum=False)


class Inexact(Exception):
    """The result depends on the order of a sum or on the sign of a NaN, so no bits are the only right ones."""


def ordered(values):
    if np.isnan(values).any():
        raise Inexact
    return values


def cast(values, dtype):
    values = np.asarray(values)
    if values.dtype == dtype or dtype.kind not in "iu":
        return values if values.dtype == dtype else values.astype(np.float32).astype(dtype)
    wide = ordered(values.astype(np.float32).astype(np.float64))
    return np.clip(np.rint(wide), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def exact_sum(terms, axis):
    """Small multiples of 1/8 add up to the same float32 in any order, even across iterations."""
    finite = np.where(np.isfinite(terms), terms, 0).astype(np.float64)
    launch.summed += np.abs(finite).sum(axis).max()
    if launch.summed > 2**20 or (finite * 8 % 1).any():
        raise Inexact
    return terms.sum(axis, keepdims=True)


class Tile:
    mask = True  # Which elements of an op's result an assignment takes.
    fold = None  # How an assignment merges them with what has been written.

    def __init__(self, flat, positions, written=None, buffer="sbuf"):
        self.flat, self.positions, self.buffer = flat, positions, buffer
        self.written = np.ones(flat.shape, bool) if written is None else written
        self.shape, self.dtype = positions.shape, flat.dtype

    @classmethod
    def of(cls, array, buffer="sbuf"):
        return cls(array.reshape(-1), np.arange(array.size).reshape(array.shape), buffer=buffer)

    def at(self, positions):
        return Tile(self.flat, positions, self.written, self.buffer)

    def read(self):
        launch.reads_unwritten_psum |= self.buffer == "psum" and not self.written[self.positions].all()
        return self.flat[self.positions]

    def write(self, values, mask=True, fold=None):
        values = np.broadcast_to(values, self.shape) if np.size(values) != self.positions.size else values
        values, chosen = np.reshape(values, self.shape), np.broadcast_to(mask, self.shape)
        positions, values = self.positions[chosen], values[chosen]
        if fold and positions.size:
            both = np.stack([self.flat[positions].astype(np.float32), values.astype(np.float32)])
            both = np.where(self.written[positions], both, [np.full(values.shape, IDENTITY[fold]), both[1]])
            values = reduce(fold, both, 0)[0]
        self.flat[positions] = cast(values, self.dtype)
        self.written[positions] = True

    def __getitem__(self, key):
        items = [item.read() if isinstance(item, Tile) else item for item in (key if type(key) is tuple else [key])]
        # Only elements that a mask excludes are out of bounds.
        items = [i.clip(0, n - 1) if isinstance(i, np.ndarray) else i for i, n in zip(items, self.shape, strict=False)]
        return self.at(self.positions[tuple(items)])

    def __setitem__(self, key, value):
        if isinstance(value, Tile):
            self[key].write(value.read(), value.mask, value.fold)
        else:
            self[key].write(value)

    def __iadd__(self, other):
        if other.buffer == "psum" == self.buffer:
            self.write(other.read(), other.mask, np.add)
        else:
            self.write(tensor_tensor(self, other, np.add, self.dtype))
        return self

    def __add__(self, other):
        return Tile.of(alu(np.add, self, other))

    def __mul__(self, other):
        return Tile.of(alu(np.multiply, self, other))

    def reshape(self, shape):
        return self.at(self.positions.reshape(shape))

    def view(self, dtype):
        return Tile.of(self.flat.view(dtype).reshape(*self.shape[:-1], -1), self.buffer)

    def ap(self, pattern, offset=0, vector_offset=None, scalar_offset=None, indirect_dim=0):
        rows = next((index.read() for index in (vector_offset, scalar_offset) if index), 0)
        pattern = [[0, pattern[0][1]], *pattern[1:]] if vector_offset else pattern
        return self.at(offset + strided(pattern) + rows * math.prod(self.shape[indirect_dim + 1 :]))


def strided(pattern):
    steps, counts = zip(*pattern, strict=True)
    return sum(step * index for step, index in zip(steps, np.indices(counts), strict=True))


def f32(operand):
    return np.asarray(operand.read() if isinstance(operand, Tile) else operand).astype(np.float32)


IDENTITY = {np.add: 0, np.maximum: -np.inf, np.minimum: np.inf}


def reduce(op, values, axis):
    return exact_sum(values, axis) if op is np.add else op.reduce(values, axis, keepdims=True)


def alu(op, left, right, reverse=False):
    return f32(op(f32(right), f32(left)) if reverse else op(f32(left), f32(right)))


def tensor_tensor(data1, data2, op, dtype):
    if op in (np.bitwise_and, np.bitwise_or, np.bitwise_xor):
        return op(data1.read(), data2.read())
    is_wide_integer = all(each in (np.int32, np.uint32) for each in (data1.dtype, data2.dtype, dtype))
    if is_wide_integer and op in (np.add, np.subtract, np.multiply):
        return op(data1.read().astype(np.int64), data2.read()).astype(dtype)
    return alu(op, data1, data2)


def tensor_scalar(data, op0, operand0, reverse0=False, op1=None, operand1=None, reverse1=False):
    first = alu(op0, data, operand0, reverse0)
    return alu(op1, first, operand1, reverse1) if op1 else first


def activation(op, data, bias=0, scale=1, reduce_op=None, reduce_res=None):
    result = f32(op(f32(data) * f32(scale) + f32(bias)))
    if reduce_res:
        reduce_res.write(reduce(reduce_op, result, 1))
    return result


def tensor_tensor_scan(data0, data1, initial, op0, op1):
    columns = [f32(initial).reshape(-1)]
    for first, second in zip(f32(data0).T, f32(data1).T, strict=True):
        columns.append(alu(op1, alu(op0, first, columns[-1]), second))
    return np.stack(columns[1:], 1)


def affine_select(call, on_true_tile, on_false_value, pred=None, pattern=None, channel_multiplier=0, **test):
    if pattern:
        pred = test["cmp_op"](test["offset"] + strided([[channel_multiplier, on_true_tile.shape[0]], *pattern]), 0)
    return np.where(pred, cast(on_true_tile.read(), call.dtype), cast(on_false_value, call.dtype))


def instruction(compute):
    """Beta 1 returns a new tile, and `nki` writes to `dst`."""

    def call(*, dst=None, dtype=None, mask=True, **operands):
        values = np.asarray(compute(SimpleNamespace(dst=dst, dtype=dtype or dst.dtype, mask=mask), **operands))
        if dst:
            return dst.write(values, mask)
        result = ndarray(values.shape, dtype)
        result.mask = mask if np.shape(mask) == () or compute not in FOLDS else mask.any(1, keepdims=True)
        result.write(values, result.mask)
        return result

    return call


def plain(compute):
    return instruction(lambda _, **operands: compute(**operands))


def tensor_reduce(call, op, data, axis, negate=False):
    result = reduce(op, np.where(call.mask, f32(data), f32(IDENTITY[op])), axis)
    return (-result if negate else result).reshape(len(result), -1)


FOLDS = [tensor_reduce]


def nc_matmul(stationary, moving, dst=None, accumulate=None):
    product = exact_sum(f32(stationary)[:, :, None] * f32(moving)[:, None, :], 0)[0]
    if not dst:
        return Tile.of(product, "psum")
    return dst.write(product, fold=None if accumulate is False else np.add)


def iota(call, expr=None, pattern=None, offset=0, channel_multiplier=0):
    return offset + strided([[channel_multiplier, call.dst.shape[0]], *pattern]) if pattern else expr


def loop_reduce(x, op, loop_indices, dtype):
    result = Tile.of(f32(x))
    result.fold = op
    return result


def ndarray(shape, dtype, buffer="sbuf"):
    tile = Tile.of(np.full(shape, 4 if dtype.kind in "iu" else np.nan, dtype), buffer)
    tile.written[:] = False
    if buffer != "shared_hbm":
        return tile
    launch.shared.append(tile)
    launch.allocated += 1
    return launch.shared[launch.allocated - 1]  # Every program gets the first program's.


def store(dst, value, mask=True):
    dst.write(value.read(), mask)


def gather(data, indices):
    return np.take_along_axis(data.read(), indices.read().astype(int), 1)


def copy_predicated(dst, src, predicate, mask=True):
    dst.write(src.read(), mask & (predicate.read() != 0))


def fori_loop(start, stop, body):
    for count in range(start, stop.value):
        body(count)


copy = plain(lambda src: src.read())
nisa = SimpleNamespace(
    activation=plain(activation),
    activation_reduce=plain(activation),
    affine_select=instruction(affine_select),
    dma_compute=plain(lambda srcs, reduce_op: alu(reduce_op, *srcs)),
    dma_copy=copy,
    dma_transpose=plain(lambda src: src.read().T),
    iota=instruction(iota),
    max8=plain(lambda src: np.sort(ordered(f32(src)))[:, :-9:-1]),
    memset=instruction(lambda call, value, shape=None: np.full(shape or call.dst.shape, value)),
    nc_matmul=nc_matmul,
    nc_n_gather=plain(gather),
    nc_transpose=plain(lambda data: data.read().T),
    register_alloc=SimpleNamespace,
    register_load=lambda dst, src: setattr(dst, "value", src.read().item()),
    scalar_tensor_tensor=plain(tensor_scalar),
    tensor_copy=copy,
    tensor_copy_predicated=copy_predicated,
    tensor_partition_reduce=plain(lambda op, data: reduce(op, f32(data), 0)),
    tensor_reduce=instruction(tensor_reduce),
    tensor_scalar=plain(tensor_scalar),
    tensor_tensor=instruction(lambda call, **operands: tensor_tensor(dtype=call.dtype, **operands)),
    tensor_tensor_scan=plain(tensor_tensor_scan),
)
_NUMPY_NAMES = """add subtract multiply maximum minimum equal not_equal less less_equal greater greater_equal
bitwise_and bitwise_or bitwise_xor abs square sign copy exp tanh arctan arange"""
nl = SimpleNamespace(
    **DTYPES,
    **{name: getattr(np, name) for name in _NUMPY_NAMES.split()},
    **{name: name for name in ("sbuf", "psum", "private_hbm", "shared_hbm")},
    **dict.fromkeys(("affine_range", "sequential_range", "static_range"), range),
    ds=lambda start, size: slice(start, start + size),
    fori_loop=fori_loop,
    gather_flattened=plain(gather),
    load=lambda src, dtype, mask=True: copy(src=src, dtype=dtype, mask=mask),
    loop_reduce=loop_reduce,
    ndarray=ndarray,
    no_reorder=contextlib.nullcontext,
    par_dim=int,
    program_id=lambda axis: launch.ids[axis],
    relu=lambda x: np.maximum(x, 0),
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
    store=store,
    where=plain(lambda condition, x, y: np.where(condition.read() != 0, x.read(), y.read())),
    zeros=lambda shape, dtype, buffer: Tile.of(np.zeros(shape, dtype), buffer),
)
nt = SimpleNamespace(mutable_tensor=None, scalar=lambda tile: tile.read().item())


def run(definition, grid, arrays):
    """The arrays that a kernel returns, given the source of its `def`."""
    namespace = {"nl": nl, "nisa": nisa, "nt": nt, "np": np, "nki": SimpleNamespace(compiler=nl)}
    exec(definition, namespace)
    tensors = [Tile.of(array.copy(), "shared_hbm") for array in arrays]
    launch.shared, launch.summed, launch.reads_unwritten_psum = [], 0.0, False
    with np.errstate(all="ignore"):
        for launch.ids in itertools.product(*map(range, grid)):  # noqa: B020
            launch.allocated = 0
            results = namespace["kernel"](*tensors)
    return [result.read() for result in results]
