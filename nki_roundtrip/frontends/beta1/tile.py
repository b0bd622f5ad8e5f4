"""What a Beta 1 kernel holds for a tensor or a part of one."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from nki_roundtrip.frontends import beta1
from nki_roundtrip.frontends.beta1 import views
from nki_roundtrip.frontends.beta1.buffers import BUFFERS, Buffer
from nki_roundtrip.frontends.beta1.grid import Dim
from nki_roundtrip.frontends.beta1.indices import TileIndex
from nki_roundtrip.frontends.beta1.scalars import ScalarPredicate
from nki_roundtrip.frontends.beta1.subscripts import DynamicSlice, RunTimeIndex, subscript
from nki_roundtrip.frontends.beta1.symbolic import Mask
from nki_roundtrip.frontends.lookup import unknown_name
from penguin_ir import Access, KernelError, Shape, Tensor, dtypes
from penguin_ir.affine import NEVER
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.dtypes import as_dtype

TFLOAT32 = np.dtype("V4")


def as_shape(shape: Any) -> Shape:
    sizes = shape if isinstance(shape, tuple | list) else [shape]
    if not all(hasattr(size, "__index__") for size in sizes):
        raise KernelTypeError("invalid-shape", f"{shape!r} is not a shape", "use integers; `//` keeps a division whole")
    return tuple(int(size) if isinstance(size, Dim) else operator.index(size) for size in sizes)


def as_tile_shape(shape: Any) -> Shape:
    sizes = as_shape(shape)
    return sizes if len(sizes) > 1 else (*sizes, 1, 1)[:2]


def _binary(name: str, reverse: bool = False) -> Callable[[Tile, Any], Any]:
    def method(self: Tile, other: Any) -> Any:
        if other is None or isinstance(other, str):
            return NotImplemented
        return getattr(beta1.language, name)(*((other, self) if reverse else (self, other)))

    return method


def _in_place(name: str) -> Callable[[Tile, Any], Tile]:
    def method(self: Tile, other: Any) -> Tile:
        beta1.assignment.update(self, name, other)
        return self

    return method


class Tile:
    """A view of a tensor. On chip, `blocks` axes come before the partition axis.

    Operators go through the `beta1` package, because the functions behind them return tiles.
    """

    __slots__ = ("access", "blocks", "operand_mask")
    __array_ufunc__ = None

    def __init__(self, access: Access, blocks: int = 0, operand_mask: Mask | None = None) -> None:
        self.access = access
        self.blocks = blocks
        self.operand_mask = operand_mask

    @staticmethod
    def of(tensor: Tensor) -> Tile:
        return Tile(Access.whole(tensor), tensor.par_dim)

    @property
    def shape(self) -> Shape:
        return self.access.shape

    @property
    def shape_2d(self) -> tuple[int, int]:
        """The partitions, and the elements in each."""
        return self.shape[self.blocks], math.prod(self.shape[self.blocks + 1 :])

    @property
    def dtype(self) -> np.dtype[Any]:
        return TFLOAT32 if self.access.dtype is dtypes.tfloat32 else self.access.dtype.storage

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self.access.size

    @property
    def itemsize(self) -> int:
        return self.access.dtype.itemsize

    @property
    def buffer(self) -> Buffer:
        return BUFFERS[self.access.tensor.memory]

    @property
    def name(self) -> str:
        return str(self.access.tensor.label or self.access.tensor.name)

    def as_operand(self) -> Access:
        """The access with its partition axis first, and at least one free axis."""
        access = self.access
        if self.blocks:
            if any(size > 1 for size in access.shape[: self.blocks]):
                name = access.tensor.name
                raise KernelError(
                    "failed-to-infer-tile-from-local-tensor",
                    f"`{name}` of shape {access.shape} still has block axes ahead of its partition axis",
                    f"pick one block, as in `{name}[i]`",
                )
            access = access.reshape(access.shape[self.blocks :])
        return access if len(access.shape) > 1 else access.reshape(as_tile_shape(access.shape))

    def as_tile(self) -> Tile:
        return self._viewed(self.as_operand())

    def _viewed(self, access: Access, blocks: int = 0) -> Tile:
        """Another view of the tensor. It keeps an operand mask, unless that speaks of axes that have changed."""
        mask = self.operand_mask
        if mask is not None and mask.shape and (access.index, access.shape) != (self.access.index, self.shape):
            problem = f"`{access.tensor.name}` is subscripted by a mask, and then indexed or reshaped"
            raise KernelError("unsupported-expression-in-mask", problem, "put the mask last, as in `tile[index][mask]`")
        return Tile(access, blocks, mask)

    def __getitem__(self, key: Any) -> Tile:
        if isinstance(key, Mask):
            return Tile(self.access, self.blocks, key & self.operand_mask)
        if isinstance(key, bool | np.bool_):  # A mask that Python could decide.
            return self if key else self[ScalarPredicate(NEVER)]
        if key is Ellipsis:
            return self
        is_many = isinstance(key, tuple) and not isinstance(key, DynamicSlice)
        return self._viewed(
            *subscript(self.access, self.blocks, tuple(map(_index_item, key)) if is_many else _index_item(key))
        )

    def __setitem__(self, key: Any, value: Any) -> None:
        beta1.assignment.assign(self[key], value)

    def reshape(self, shape: Any, *more: int) -> Tile:
        return self._viewed(*views.reshaped(self.access, self.blocks, as_shape((shape, *more) if more else shape)))

    def view(self, dtype: Any) -> Tile:
        return self._viewed(views.reinterpreted(self.access, as_dtype(dtype)), self.blocks)

    def broadcast_to(self, shape: Any) -> Tile:
        access = views.broadcast(self.as_operand(), as_shape(shape))
        if access is None:
            problem = f"`{self.access.tensor.name}` of shape {self.shape} cannot be broadcast to {as_shape(shape)}"
            raise KernelError("shape-mismatch", problem, "only axes of one element can be repeated")
        return self._viewed(access)

    def expand_dims(self, axis: Any) -> Tile:
        shape = np.expand_dims(np.broadcast_to(0, self.shape), axis).shape
        return self._viewed(self.access.reshape(shape), views.reshaped(self.access, self.blocks, shape)[1])

    def astype(self, dtype: Any) -> Tile:
        return beta1.language.copy(self, dtype=dtype)

    def assert_shape(self, shape: Any) -> Tile:
        if self.shape != as_shape(shape):
            problem = f"`{self.access.tensor.name}` has shape {self.shape}, not {as_shape(shape)}"
            raise KernelError("annotation-shape-mismatch", problem, "correct whichever is wrong")
        return self

    def __add__(self, other: Any) -> Any:
        return OffsetIndex(self, other) if isinstance(other, TileIndex) else _binary("add")(self, other)

    def __radd__(self, other: Any) -> Any:
        return OffsetIndex(self, other) if isinstance(other, TileIndex) else _binary("add", True)(self, other)

    __sub__, __rsub__ = _binary("subtract"), _binary("subtract", True)
    __mul__, __rmul__ = _binary("multiply"), _binary("multiply", True)
    __truediv__, __rtruediv__ = _binary("divide"), _binary("divide", True)
    __mod__, __rmod__ = _binary("mod"), _binary("mod", True)
    __pow__, __rpow__ = _binary("power"), _binary("power", True)
    __and__, __rand__ = _binary("bitwise_and"), _binary("bitwise_and", True)
    __or__, __ror__ = _binary("bitwise_or"), _binary("bitwise_or", True)
    __xor__, __rxor__ = _binary("bitwise_xor"), _binary("bitwise_xor", True)
    __lshift__, __rshift__, __matmul__ = _binary("left_shift"), _binary("right_shift"), _binary("matmul")
    __lt__, __le__, __gt__, __ge__ = map(_binary, ("less", "less_equal", "greater", "greater_equal"))
    __eq__, __ne__ = _binary("equal"), _binary("not_equal")
    __iadd__, __isub__, __imul__, __itruediv__ = map(_in_place, ("add", "subtract", "multiply", "divide"))
    __iand__, __ior__, __ixor__ = map(_in_place, ("bitwise_and", "bitwise_or", "bitwise_xor"))
    __imod__, __ipow__, __ilshift__, __irshift__ = map(_in_place, ("mod", "power", "left_shift", "right_shift"))
    __hash__ = object.__hash__

    def __floordiv__(self, other: Any) -> Tile:
        return beta1.language.floor(beta1.language.divide(self, other, dtype=np.float32), dtype=self.dtype)

    def __ifloordiv__(self, other: Any) -> Tile:
        self[...] = self // other
        return self

    def __neg__(self) -> Tile:
        return beta1.language.negative(self)

    def __abs__(self) -> Tile:
        return beta1.language.abs(self)

    def __invert__(self) -> Tile:
        return beta1.language.invert(self)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Tile:
        if function is np.broadcast_to:
            return beta1.language.broadcast_to(args[0], shape=args[1] if args[1:] else kwargs["shape"])
        raise KernelTypeError(
            "unsupported-feature",
            f"numpy's {function.__name__} is called on the tile `{self.access.tensor.name}`",
            "use the function from nki.language",
        )

    def __bool__(self) -> NoReturn:
        name = self.access.tensor.name
        if self.size > 1:
            problem = f"`{name}` has {self.size} elements, so it is neither true nor false"
            raise KernelError(
                "ambiguous-tensor-truth-value", problem, "test `is not None`, or use &, | and ~ on elements"
            )
        problem = f"the value of `{name}` is not known until the kernel runs"
        raise KernelError("dynamic-control-flow-not-supported", problem, "choose with nl.where instead of branching")

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Tile]:
        return (self[position] for position in range(len(self)))

    def __getattr__(self, name: str) -> NoReturn:
        unknown_name("a tensor", name, dir(Tile))

    def __repr__(self) -> str:
        return f"<tensor `{self.access.tensor.name}` {self.access.dtype}{list(self.shape)} in {self.buffer}>"


local_tile = Tile  # The name by which AWS's reference kernels import it, for annotations.


class OffsetIndex:
    """A tile plus indices: as a subscript, an address with a run-time offset."""

    def __init__(self, tile: Tile, indices: TileIndex) -> None:
        self.tile = tile
        self.indices = indices

    def __add__(self, other: Any) -> OffsetIndex:
        if isinstance(other, Tile):
            return OffsetIndex(self.tile + other, self.indices)
        return OffsetIndex(self.tile, self.indices + other)

    __radd__ = __add__

    def __sub__(self, other: Any) -> OffsetIndex:
        return self.__add__(-other)


def _index_item(item: Any) -> Any:
    if isinstance(item, OffsetIndex):
        return _index_item(item.tile)._replace(affine=item.indices)
    if isinstance(item, DynamicSlice):
        return item._replace(start=_index_item(item.start))
    if not isinstance(item, Tile):
        return item
    if not item.access.tensor.memory.on_chip:
        name = item.access.tensor.name
        raise KernelError("unsupported-memory", f"the indices `{name}` are in HBM", f"use nl.load({name}) as the index")
    return RunTimeIndex(item.as_operand())
