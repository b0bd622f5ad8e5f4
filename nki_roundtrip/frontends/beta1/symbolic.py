"""The operators that symbolic scalars share with tiles of indices, and scalar conditions with masks."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from penguin_ir import KernelError, Shape
from penguin_ir.affine import ALWAYS, NEVER, Expr, Predicate


class Mask:
    """A condition on loop variables, program ids and, if it has a shape, the axes of a tile."""

    __slots__ = ("predicate", "shape")
    __array_ufunc__ = None

    def __init__(self, predicate: Predicate, shape: Shape = ()) -> None:
        self.predicate = predicate
        self.shape = shape

    def _combine(self, other: Any, join: Callable[[Predicate, Predicate], Predicate]) -> Any:
        if isinstance(other, bool | np.bool_):
            return type(self)(join(self.predicate, ALWAYS if other else NEVER), self.shape)
        if isinstance(other, Mask) and not other.shape:
            return type(self)(join(self.predicate, other.predicate), self.shape)
        return NotImplemented

    def __and__(self, other: Any) -> Any:
        return self if other is None else self._combine(other, operator.and_)

    def __or__(self, other: Any) -> Any:
        return self._combine(other, operator.or_)

    # Comparisons stay in the order that they were written, or printing would not be stable.
    def __rand__(self, other: Any) -> Any:
        return self if other is None else self._combine(other, lambda mine, theirs: theirs & mine)

    def __ror__(self, other: Any) -> Any:
        return self._combine(other, lambda mine, theirs: theirs | mine)

    def __invert__(self) -> Self:
        return type(self)(~self.predicate, self.shape)

    def __xor__(self, other: Any) -> Any:
        if isinstance(other, bool | np.bool_):
            return ~self if other else self
        return (self & ~other) | (~self & other) if isinstance(other, Mask) else NotImplemented

    __rxor__ = __ne__ = __xor__

    def __eq__(self, other: Any) -> Any:
        return (~self).__xor__(other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.predicate})"


class Symbolic:
    """Affine arithmetic and comparison, for scalars and for tiles of indices alike."""

    __slots__ = ("expr",)
    __array_ufunc__ = None
    expr: Expr

    def _pair(self, other: Any) -> tuple[Expr, Expr, Shape] | None:
        """Both operands over the same axes, and the shape of the result."""
        raise NotImplementedError

    def _value(self, expr: Expr, shape: Shape) -> Any:
        raise NotImplementedError

    def _condition(self, predicate: Predicate, shape: Shape) -> Any:
        raise NotImplementedError

    def _not_affine(self, other: Any, operation: Callable[[Any, Any], Any], symbol: str) -> Any:
        raise NotImplementedError

    def _linear(self, other: Any, operation: Callable[[Any, Any], Any], symbol: str) -> Any:
        pair = self._pair(other)
        if pair is None:
            return self._not_affine(other, operation, symbol)
        return self._value(operation(pair[0], pair[1]), pair[2])

    def _scaled(self, other: Any, operation: Callable[[Any, Any], Any], symbol: str) -> Any:
        pair = self._pair(other)
        if pair is None or pair[1].terms:
            return self._not_affine(other, operation, symbol)
        if symbol != "*" and pair[1].const == 0:
            raise KernelError("division-by-zero", f"`{self.expr}` is divided by zero", "divide by another number")
        return self._value(operation(pair[0], pair[1].const), pair[2])

    def _compare(self, other: Any, test: Callable[[Expr], Predicate], operation: Callable[[Any, Any], Any]) -> Any:
        if isinstance(other, float | np.floating) and float(other).is_integer():
            other = int(other)
        pair = self._pair(other)
        if pair is None:
            return self._not_affine(other, operation, "a comparison")
        return self._condition(test(pair[0] - pair[1]), pair[2])

    def __add__(self, other: Any) -> Any:
        return self._linear(other, operator.add, "+")

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._linear(other, operator.sub, "-")

    def __rsub__(self, other: Any) -> Any:
        return self._linear(other, lambda mine, theirs: theirs - mine, "-")

    def __mul__(self, other: Any) -> Any:
        return self._scaled(other, operator.mul, "*")

    __rmul__ = __mul__

    def __floordiv__(self, other: Any) -> Any:
        return self._scaled(other, operator.floordiv, "//")

    def __mod__(self, other: Any) -> Any:
        return self._scaled(other, operator.mod, "%")

    def __truediv__(self, other: Any) -> Any:
        return self._not_affine(other, operator.truediv, "/")

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, Predicate.of, operator.ge)

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, lambda gap: Predicate.of(gap - 1), operator.gt)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, lambda gap: Predicate.of(-gap), operator.le)

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, lambda gap: Predicate.of(-gap - 1), operator.lt)

    def __eq__(self, other: Any) -> Any:
        return self._compare(other, lambda gap: Predicate.of(gap, is_equality=True), operator.eq)

    def __ne__(self, other: Any) -> Any:
        return self._compare(other, lambda gap: ~Predicate.of(gap, is_equality=True), operator.ne)

    def __hash__(self) -> int:
        return hash(self.expr)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.expr})"
