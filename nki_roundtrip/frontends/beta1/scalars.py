"""Integers and conditions that are not known while tracing: loop variables, program ids, and tests of them."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn, Self

import numpy as np

from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.tracer import is_tracing
from penguin_ir import GridAxis, KernelError, Loop, Shape
from penguin_ir.affine import ALWAYS, NEVER, Expr, Predicate

UNROLL = "unroll the loop with nl.static_range"


def plain_int(value: Any) -> int | None:
    return int(value) if isinstance(value, int | np.integer | np.bool_) else None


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


class ScalarPredicate(Mask):
    """The result of comparing a loop variable or a program id. It can be a mask, or the test of an `if`."""

    __slots__ = ()

    def __bool__(self) -> bool:
        decided = self.predicate.decided()
        if decided is None:
            fix = f"test it with `if` in a `def` whose source can be read, or {UNROLL}"
            current().demand_value(self.predicate.variables(), f"the truth of `{self.predicate}`", fix)
        return decided

    def __index__(self) -> int:
        return int(bool(self))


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


class DynamicScalar(Symbolic):
    """An integer that is an affine expression of loop variables and program ids."""

    __slots__ = ("dtype",)

    def __init__(self, value: Expr | int, dtype: Any = np.int64) -> None:
        self.expr = value if isinstance(value, Expr) else Expr(value)
        self.dtype = np.dtype(dtype)

    @property
    def value(self) -> Expr:
        return self.expr

    def _pair(self, other: Any) -> tuple[Expr, Expr, Shape] | None:
        if isinstance(other, DynamicScalar):
            return self.expr, other.expr, ()
        number = plain_int(other)
        return None if number is None else (self.expr, Expr(number), ())

    def _value(self, expr: Expr, shape: Shape) -> DynamicScalar | int:
        return DynamicScalar(expr) if expr.terms else expr.const

    def _condition(self, predicate: Predicate, shape: Shape) -> ScalarPredicate | bool:
        return predicate == ALWAYS if predicate in (ALWAYS, NEVER) else ScalarPredicate(predicate)

    def _not_affine(self, other: Any, operation: Callable[[Any, Any], Any], symbol: str) -> Any:
        if isinstance(other, DynamicScalar) and symbol == "*" and _is_known(self):
            return other * int(self)
        if not isinstance(other, int | float | np.number | DynamicScalar):
            return NotImplemented
        if isinstance(other, DynamicScalar) and not _is_known(other):
            other._demand(f"`{self.expr} {symbol} {other.expr}` is not affine: it")
        if not _is_known(self):
            self._demand(f"{symbol} is not supported between a symbolic integer and {other!r}: the result")
        return operation(int(self), int(other) if isinstance(other, DynamicScalar) else other)

    def _demand(self, problem: str) -> NoReturn:
        current().demand_value(
            self.expr.variables(), problem, f"keep to +, - and *, // or % by a constant, or {UNROLL}"
        )

    def __index__(self) -> int:
        if not _is_known(self):
            current().demand_value(
                self.expr.variables(), f"Python needs the value of `{self.expr}` here, which", UNROLL
            )
        return self.expr.bounds()[0]

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> float:
        return float(int(self))

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rlshift__(self, other: Any) -> Any:
        return other << int(self)

    def __lshift__(self, bits: int) -> Any:
        return self * (1 << bits)

    def __rshift__(self, bits: int) -> Any:
        return self // (1 << bits)

    def __and__(self, bits: Any) -> Any:
        return self % (bits + 1) if isinstance(bits, int) and bits >= 0 and not bits & (bits + 1) else int(self) & bits

    def __xor__(self, other: Any) -> Any:
        return int(self) ^ other

    def __pow__(self, other: Any) -> Any:
        return int(self) ** other

    def __rpow__(self, other: Any) -> Any:
        return other ** int(self)

    def __rfloordiv__(self, other: Any) -> Any:
        return other // int(self)

    def __rtruediv__(self, other: Any) -> Any:
        return other / int(self)

    def __rmod__(self, other: Any) -> Any:
        return other % int(self)

    def __hash__(self) -> int:
        # As a dictionary key it must find the entry of the integer that it stands for.
        grid = {axis.var for axis in current().function.grid} if is_tracing() else set()
        return hash(int(self)) if _is_known(self) or set(self.expr.variables()) <= grid else hash(self.expr)


def _is_known(scalar: DynamicScalar) -> bool:
    low, high = scalar.expr.bounds()
    return low == high


class LoopVar(DynamicScalar):
    """What `affine_range` and `sequential_range` yield, once."""

    __slots__ = ("loop_scope",)

    def __init__(self, loop_scope: Loop) -> None:
        super().__init__(Expr.of(loop_scope.axis.var), np.uint64)
        self.loop_scope = loop_scope


class ProgramId(DynamicScalar):
    """A program's position along one axis of the launch grid."""

    __slots__ = ("program_axis",)

    def __init__(self, program_axis: GridAxis, fixed: int | None = None) -> None:
        super().__init__(Expr.of(program_axis.var) if fixed is None else fixed, np.uint64)
        self.program_axis = program_axis

    @property
    def num_programs(self) -> int:
        return self.program_axis.size


def as_affine(value: Any) -> Expr | None:
    """An integer or a symbolic one as an expression; None for anything else."""
    if isinstance(value, DynamicScalar):
        return value.expr
    number = plain_int(value)
    return None if number is None else Expr(number)
