"""Tiles of indices, from `arange` and `mgrid`, and the masks that comparing them gives."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import numpy as np

from nki_roundtrip.frontends.beta1.scalars import DynamicScalar, as_affine
from nki_roundtrip.frontends.beta1.shapes import broadcast_pair
from nki_roundtrip.frontends.beta1.symbolic import Mask, Symbolic
from penguin_ir import KernelError, Shape
from penguin_ir.access import reshaped_position
from penguin_ir.affine import ZERO, Expr, Predicate
from penguin_ir.diagnostics import KernelTypeError

A = TypeVar("A", Expr, Predicate)
B = TypeVar("B", Expr, Predicate)


def _without_idle_axes(value: Expr | Predicate, shape: Shape) -> Shape:
    used = {axis.position for axis in value.tile_axes()}
    return tuple(size if axis in used else 1 for axis, size in enumerate(shape))


def with_shape(value: A, shape: Shape, padded: Shape) -> A:
    return value if shape == padded else value.at(reshaped_position(shape, padded))


def meet(left: A, left_shape: Shape, right: B, right_shape: Shape) -> tuple[A, B, Shape]:
    """Two values over the axes of the shape that they broadcast to."""
    shapes = broadcast_pair(left_shape, right_shape)
    if shapes is None:
        # Indices from two grids meet if they clash only along axes that one of them merely repeats on.
        lean = _without_idle_axes(left, left_shape), _without_idle_axes(right, right_shape)
        if (shapes := broadcast_pair(*lean)) is None:
            raise KernelError(
                "shape-mismatch",
                f"indices of shapes {left_shape} and {right_shape} do not broadcast",
                "take both from one nl.mgrid, or give each nl.arange an axis of its own",
            )
        left_shape, right_shape = lean
    return with_shape(left, left_shape, shapes[0]), with_shape(right, right_shape, shapes[1]), shapes[2]


def _refuse_assignment(self: Any, key: Any, value: Any) -> NoReturn:
    raise KernelTypeError(
        "cannot-assign-to-index",
        "indices and masks cannot be assigned to",
        "make a tile of them with nisa.iota first",
    )


class TileMask(Mask):
    """A condition on each element of a tile."""

    __slots__ = ()

    def _combine(self, other: Any, join: Callable[[Predicate, Predicate], Predicate]) -> Any:
        if not isinstance(other, TileMask):
            return super()._combine(other, join)
        mine, theirs, shape = meet(self.predicate, self.shape, other.predicate, other.shape)
        return TileMask(join(mine, theirs), shape)

    def __bool__(self) -> NoReturn:
        raise KernelError(
            "control-flow-condition-depending-on-arange",
            "this condition depends on nl.arange or nl.mgrid, so it differs from element to element",
            "pass it as `mask=` instead of branching on it",
        )

    __setitem__ = _refuse_assignment


class TileIndex(Symbolic):
    """A tile of integers that is an affine expression of its own axes, loop variables and program ids."""

    __slots__ = ("shape",)

    def __init__(self, expr: Expr, shape: Shape) -> None:
        self.expr = expr
        self.shape = shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def _pair(self, other: Any) -> tuple[Expr, Expr, Shape] | None:
        if isinstance(other, TileIndex):
            return meet(self.expr, self.shape, other.expr, other.shape)
        scalar = as_affine(other)
        return None if scalar is None else (self.expr, scalar, self.shape)

    def _value(self, expr: Expr, shape: Shape) -> TileIndex:
        return TileIndex(expr, shape)

    def _condition(self, predicate: Predicate, shape: Shape) -> TileMask:
        return TileMask(predicate, shape)

    def _not_affine(self, other: Any, operation: Callable[[Any, Any], Any], symbol: str) -> Any:
        if isinstance(other, DynamicScalar):
            return operation(self, int(other))
        if not isinstance(other, int | float | np.number | TileIndex):
            return NotImplemented
        raise KernelTypeError(
            "unsupported-index-expression",
            f"{symbol} between indices and {'indices' if isinstance(other, TileIndex) else repr(other)} is not affine",
            "use integers, or make a tile of the indices with nisa.iota and compute on that",
        )

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __getitem__(self, key: Any) -> TileIndex:
        from nki_roundtrip.frontends.beta1.subscripts import basic_view  # Subscripts are made of indices.

        position, shape, _ = basic_view(key, self.shape, "these indices")
        return TileIndex(self.expr.at(position), shape)

    def reshape(self, *shape: Any) -> TileIndex:
        new = np.broadcast_to(0, self.shape).reshape(*shape).shape
        return TileIndex(self.expr.at(reshaped_position(self.shape, new)), new)

    def broadcast_to(self, shape: Shape) -> Any:
        return self + TileIndex(ZERO, tuple(shape))

    __setitem__ = _refuse_assignment
    __hash__ = Symbolic.__hash__


class MeshGrid(tuple[TileIndex, ...]):
    """The indices along each axis of a tile, which also go by the names p, x, y and z."""

    p, x, y, z = (property(lambda self, axis=axis: self[axis]) for axis in range(4))  # type: ignore[misc]
