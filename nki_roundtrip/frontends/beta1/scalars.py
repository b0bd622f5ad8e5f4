"""Integers and conditions that are not known while tracing: loop variables, program ids, and tests of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from nki_roundtrip.frontends.beta1.symbolic import Mask, Symbolic
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.tracer import is_tracing
from penguin_ir import GridAxis, Loop, Shape
from penguin_ir.affine import ALWAYS, NEVER, Expr, Predicate

UNROLL = "unroll the loop with nl.static_range"


def plain_int(value: Any) -> int | None:
    return int(value) if isinstance(value, int | np.integer | np.bool_) else None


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
