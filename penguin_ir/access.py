"""Which elements of a tensor an operand touches."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from penguin_ir.affine import ZERO, Expr, Var, tile_index
from penguin_ir.dtypes import DType
from penguin_ir.tensor import Shape, Tensor


@functools.cache
def identity_index(shape: Shape) -> tuple[Expr, ...]:
    return tuple(tile_index(position, size) for position, size in enumerate(shape))


@functools.cache
def row_major_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape)))


@functools.cache
def row_major_index(shape: Shape) -> Expr:
    return sum((i * stride for i, stride in zip(identity_index(shape), row_major_strides(shape), strict=True)), ZERO)


def unravelled(flat: Expr, dims: Shape) -> tuple[Expr, ...]:
    """An index for each dimension. The first is left to run over, so that bounds checks see it."""
    index = [flat // stride for stride in row_major_strides(dims)]
    return index[0], *(position % size for position, size in zip(index[1:], dims[1:], strict=True))


def squeezed(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def reshaped_position(old: Shape, new: Shape) -> list[Expr]:
    """Where each element of a tile of shape `new` lies in the same elements taken as shape `old`."""
    if squeezed(old) == squeezed(new):
        long_axes = (index for index in identity_index(new) if index.terms)
        return [next(long_axes) if size > 1 else ZERO for size in old]
    flat = row_major_index(new)
    return [flat // stride % size for stride, size in zip(row_major_strides(old), old, strict=True)]


class Access(NamedTuple):
    """A tile of `shape`, drawn from a tensor whose bytes are read as an array of `dtype` and `dims`.

    The element at a position in the tile is `array[index]`, where the index has one expression over
    tile axes, loop variables and program ids for each of `dims`. Each entry of `indirect` adds the
    run-time values of another tile, of the same shape, to the index of one dimension. With an
    `indirect_stride`, those values count steps of that many elements, and may not be negative.

    The `nki` dialect's accesses are flat: `dims` is the number of elements, after the length of the
    list if the tensor is one.
    """

    tensor: Tensor
    dtype: DType
    dims: Shape
    index: tuple[Expr, ...]  # type: ignore[assignment]
    shape: Shape
    indirect: tuple[tuple[int, Access], ...] = ()
    indirect_stride: int = 0

    @staticmethod
    def whole(tensor: Tensor) -> Access:
        return Access(tensor, tensor.dtype, tensor.shape, identity_index(tensor.shape), tensor.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def partitions(self) -> int:
        return self.shape[0]

    @property
    def free_size(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def is_reinterpreted(self) -> bool:
        return self.dtype is not self.tensor.dtype or self.dims != self.tensor.shape

    @property
    def is_identity(self) -> bool:
        """Whether the tile is all of the array, in order."""
        return self.shape == self.dims and self.index == identity_index(self.dims) and not self.indirect

    @property
    def is_whole(self) -> bool:
        return self.is_identity and not self.is_reinterpreted

    @property
    def is_all_in_order(self) -> bool:
        """Whether the tile is every element of the tensor in row-major order, whatever its shape."""
        if self.dtype is not self.tensor.dtype or self.indirect or self.size != self.tensor.size:
            return False
        return self.is_identity or self.flat_index() == row_major_index(self.shape)

    @property
    def chooses_rows(self) -> bool:
        """Whether run-time indices alone say where each position along axis 0 lies."""
        is_static = any(axis.position == 0 for expr in self.index for axis in expr.tile_axes())
        return not is_static and 0 in self.used_axes()

    @property
    def par_dim(self) -> int | None:
        """Which of `dims` runs over partitions; None in HBM, or if a reshape has mixed it with another."""
        tensor = self.tensor
        if not tensor.memory.on_chip:
            return None
        through_partitions = tensor.shape[: tensor.par_dim + 1]
        if self.dims[: tensor.par_dim + 1] == through_partitions:
            return tensor.par_dim
        matches = (
            dim
            for dim, size in enumerate(self.dims)
            if size == through_partitions[-1] and math.prod(self.dims[: dim + 1]) == math.prod(through_partitions)
        )
        return next(matches, None)

    def flat_index(self) -> Expr:
        """The position in the array's row-major order, without what `indirect` adds."""
        strides = row_major_strides(self.dims)
        return sum((i * stride for i, stride in zip(self.index, strides, strict=True)), ZERO)

    def joined_index(self) -> Expr:
        """The flat index, in which a tile axis that was split over several dimensions is whole again."""
        flat = self.flat_index()
        return flat if flat.split_tile_axes() else flat.without_remainders()

    def with_indices(self) -> Iterator[Access]:
        """This access, and those that it reads its run-time indices from."""
        yield self
        for _, indices in self.indirect:
            yield from indices.with_indices()

    def variables(self) -> Iterator[Var]:
        for access in self.with_indices():
            for expr in access.index:
                yield from expr.variables()

    def used_axes(self) -> set[int]:
        """The tile axes along which the address changes."""
        exprs = (expr for access in self.with_indices() for expr in access.index)
        return {axis.position for expr in exprs for axis in expr.tile_axes()}

    def map_index(self, change: Callable[[Expr], Expr], shape: Shape) -> Access:
        indirect = tuple((dim, indices.map_index(change, shape)) for dim, indices in self.indirect)
        return Access(
            self.tensor, self.dtype, self.dims, tuple(map(change, self.index)), shape, indirect, self.indirect_stride
        )

    def view(self, position: Sequence[Expr], shape: Shape) -> Access:
        """A tile of `shape` whose elements are those of this tile at `position`."""
        at = tuple(position)
        if self.is_identity:
            # Nothing to substitute, and a dimension of one element keeps its index for the bounds check.
            return Access(self.tensor, self.dtype, self.dims, at, shape)
        return self.map_index(lambda expr: expr.at(at), shape)

    def reshape(self, shape: Shape) -> Access:
        """The same elements in row-major order, over the same `dims`."""
        return self if shape == self.shape else self.view(reshaped_position(self.shape, shape), shape)

    def permute(self, order: Sequence[int]) -> Access:
        shape = tuple(self.shape[axis] for axis in order)
        return self.view([tile_index(order.index(axis), size) for axis, size in enumerate(self.shape)], shape)

    def broadcast(self, shape: Shape) -> Access:
        """Repeats the axes of one element. The rank stays."""
        return self._replace(shape=shape, indirect=tuple((d, i.broadcast(shape)) for d, i in self.indirect))

    def collapsed(self) -> Access:
        """Undoes broadcasting: each axis that only repeats has one element."""
        used = self.used_axes()
        return self.broadcast(tuple(size if axis in used else 1 for axis, size in enumerate(self.shape)))

    def __repr__(self) -> str:
        return f"{self.tensor.name}{list(self.index)}: {self.dtype}{list(self.shape)}"
