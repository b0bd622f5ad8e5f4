"""The structure of a kernel: its statements, loops and launch grid."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from penguin_ir.access import Access
from penguin_ir.affine import Expr, Predicate, Var
from penguin_ir.diagnostics import Source
from penguin_ir.enums import AxisType, Dialect
from penguin_ir.targets import Target
from penguin_ir.tensor import Tensor

Number = bool | int | float
# Keyword arguments that guide the compiler and do not change values.
Hints = tuple[tuple[str, Any], ...]

_MOST_DYNAMIC_TRIPS = 2**31


@dataclass(frozen=True)
class Directive:
    """A call into `nki.compiler` that guides the compiler and does not change values."""

    name: str
    arguments: Hints = ()


@dataclass(eq=False, repr=False, kw_only=True)
class Statement:
    source: Source | None = field(default=None, compare=False)

    block_names: ClassVar[tuple[str, ...]] = ()

    @property
    def blocks(self) -> list[Block]:
        return [getattr(self, name) for name in self.block_names]

    def accesses(self) -> Iterator[Access]:
        """What the statement itself reads and writes, nested statements aside."""
        return iter(())


Block = list[Statement]


@dataclass(eq=False, repr=False)
class Alloc(Statement):
    """Gives a tensor fresh storage each time it runs, for the rest of the enclosing loop or branch."""

    tensor: Tensor
    fill: Number | None = None
    hints: Hints = ()


@dataclass(frozen=True, eq=False)
class Axis:
    """The values of a loop variable, as `range` would give them. `stop` may be read from a tile."""

    var: Var
    type: AxisType
    start: Expr
    stop: Expr | Access
    step: int = 1

    @staticmethod
    def over(name: str, type: AxisType, start: Expr, stop: Expr | Access, step: int = 1) -> Axis:
        first = start.bounds()
        last = stop.bounds() if isinstance(stop, Expr) else (-_MOST_DYNAMIC_TRIPS, _MOST_DYNAMIC_TRIPS)
        low, high = (first[0], last[1] - 1) if step > 0 else (last[0] + 1, first[1])
        if start.terms:
            return Axis(Var(name, low, high), type, start, stop, step)
        slack = (high - low) % abs(step)
        low, high = (low, high - slack) if step > 0 else (low + slack, high)
        return Axis(Var(name, low, high, abs(step)), type, start, stop, step)

    @property
    def trip_count(self) -> int | None:
        """None if it depends on an outer loop or on data."""
        if isinstance(self.stop, Access) or (self.stop - self.start).terms:
            return None
        return len(range(0, (self.stop - self.start).const, self.step))

    def domain(self) -> Predicate:
        """What bounds that depend on outer loops add to the variable's own range."""
        var, direction = Expr.of(self.var), 1 if self.step > 0 else -1
        limits = []
        if self.start.terms:
            limits += [Predicate.of((var - self.start) * direction)]
            limits += [Predicate.of((var - self.start) % abs(self.step), is_equality=True)]
        if isinstance(self.stop, Expr) and self.stop.terms:
            limits += [Predicate.of((self.stop - var) * direction - 1)]
        return Predicate.all(limits)


@dataclass(eq=False, repr=False)
class Loop(Statement):
    axis: Axis
    body: Block
    hints: Hints = ()

    block_names = ("body",)

    def accesses(self) -> Iterator[Access]:
        if isinstance(self.axis.stop, Access):
            yield self.axis.stop


@dataclass(eq=False, repr=False)
class If(Statement):
    condition: Predicate
    body: Block
    orelse: Block

    block_names = ("body", "orelse")


@dataclass(eq=False, repr=False)
class DoWhile(Statement):
    """Runs its body, and again for as long as the one element of `condition` is then non-zero."""

    body: Block
    condition: Access | None = None  # None only while the body is being traced.

    block_names = ("body",)

    def accesses(self) -> Iterator[Access]:
        if self.condition is not None:
            yield self.condition


@dataclass(eq=False, repr=False)
class DeviceLoop(Statement):
    """A loop that registers control. It gives its body a register of its own."""

    register: Tensor
    body: Block

    block_names = ("body",)


@dataclass(eq=False, repr=False)
class DeviceFor(DeviceLoop):
    """Counts in its register as `range` would. The bounds are read once."""

    start: int | Access
    stop: int | Access
    step: int = 1

    @property
    def values(self) -> range | None:
        """None if a register holds a bound."""
        if isinstance(self.start, Access) or isinstance(self.stop, Access):
            return None
        return range(self.start, self.stop, self.step)

    def accesses(self) -> Iterator[Access]:
        return (bound for bound in (self.start, self.stop) if isinstance(bound, Access))


@dataclass(eq=False, repr=False)
class DeviceWhile(DeviceLoop):
    """Runs while its register is non-zero: from `first`, and after each iteration from `next`."""

    first: Access
    next: Access

    def accesses(self) -> Iterator[Access]:
        yield from (self.first, self.next)


@dataclass(eq=False, repr=False)
class Region(Statement):
    """Statements under a directive. Tensors made inside outlive it."""

    directive: Directive
    body: Block

    block_names = ("body",)


@dataclass(frozen=True, eq=False)
class GridAxis:
    """One axis of the launch grid: a product of typed factors, the most significant first."""

    var: Var
    factors: tuple[tuple[int, AxisType], ...]

    @staticmethod
    def over(name: str, factors: tuple[tuple[int, AxisType], ...]) -> GridAxis:
        return GridAxis(Var(name, 0, math.prod(size for size, _ in factors) - 1), factors)

    @property
    def size(self) -> int:
        return self.var.high + 1


@dataclass(eq=False, repr=False)
class Function:
    """A traced kernel. Every program of the grid runs `body`.

    `result` is an access, a plain constant, or tuples and lists of those.
    """

    name: str = field(compare=False)
    dialect: Dialect
    target: Target
    grid: tuple[GridAxis, ...]
    parameters: tuple[Tensor, ...]
    body: Block
    result: Any = None
    directives: tuple[Directive, ...] = ()

    # How IPython and Jupyter show it. This package cannot import the printer, so `nki_roundtrip` supplies it.
    _repr_mimebundle_: ClassVar[Callable[..., dict[str, str]]]

    def results(self) -> list[Access]:
        return list(_leaves(self.result))

    def returned_tensors(self) -> set[Tensor]:
        return {access.tensor for access in self.results()}

    def __repr__(self) -> str:
        return f"<Function {self.name}({', '.join(map(repr, self.parameters))})>"


def _leaves(result: Any) -> Iterator[Access]:
    if isinstance(result, Access):
        yield result
    elif isinstance(result, tuple | list):
        for item in result:
            yield from _leaves(item)


def map_result(result: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """What a kernel returns, with each item of one kind changed."""
    if isinstance(result, kind):
        return change(result)
    return (
        type(result)(map_result(item, kind, change) for item in result) if isinstance(result, tuple | list) else result
    )


def walk(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement in program order, each before those nested in it."""
    for statement in block:
        yield statement
        for name in statement.block_names:
            yield from walk(getattr(statement, name))
