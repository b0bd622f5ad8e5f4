"""Types, tiles and their arithmetic. A tile is a flat array and the position of each of its elements in that."""

import math
from types import SimpleNamespace

import ml_dtypes
import numpy as np

_NAMES = """float32 float16 bfloat16 float8_e4m3 float8_e4m3fn float8_e5m2 float8_e8m0fnu
int32 int16 int8 uint32 uint16 uint8"""
DTYPES = {name: np.dtype(getattr(ml_dtypes, name, name)) for name in _NAMES.split()}
DTYPES |= {"bool_": np.dtype(bool), "tfloat32": np.dtype(np.float32, metadata={"is_rounded": True})}
for _name, _word in [("float8_e4m3fn_x4", np.uint32), ("float8_e5m2_x4", np.uint32), ("float4_e2m1fn_x4", np.uint16)]:
    DTYPES[_name] = np.dtype([(_name, _word)])
launch = SimpleNamespace(shared=[], printed=[], summed=0.0, reads_unwritten_psum=False)


class Inexact(Exception):
    """The result depends on the order of a sum or on the sign of a NaN, so no bits are the only right ones."""


def ordered(values):
    if np.isnan(values).any():
        raise Inexact
    return values


def cast(values, dtype):
    values = np.asarray(values)
    if dtype.metadata:
        fraction, exponent = np.frexp(values.astype(np.float32))
        return np.ldexp(np.rint(fraction * 2**11), exponent - 11)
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
        if isinstance(other, np.ndarray):  # An index that is read at run time.
            return self.read() + other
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

    def indirect(self, index, num_elem):
        return self.at(self.positions[:, :1] + snake(index)[:, :num_elem])


def snake(tile):
    """For each partition, the elements of its group of 16, down one column and then down the next."""
    values = tile.read()
    return np.stack([values[row - row % 16 :][:16].ravel("F") for row in range(len(values))])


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
