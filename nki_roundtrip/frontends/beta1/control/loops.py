"""Loops whose bodies are traced once, and the check that once is enough."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from nki_roundtrip.frontends.beta1.control.run_time import RunTimeScalar
from nki_roundtrip.frontends.beta1.scalars import UNROLL, DynamicScalar, LoopVar, as_affine
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name, is_starting_a_loop
from penguin_ir import Axis, AxisType, DoWhile, KernelError, Loop
from penguin_ir.affine import ZERO, Expr
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.function import Hints


class Carried:
    """The variables that a loop's body reads and later rebinds, as they were when it began."""

    def __init__(self, names: tuple[str, ...], frame: FrameType) -> None:
        self.frame = frame
        variables = frame.f_locals if names else {}
        self.before = {name: variables[name] for name in names if name in variables}
        self.uses = {name: self._uses(value) for name, value in self.before.items()}

    @staticmethod
    def _uses(value: Any) -> int:
        return current().uses[value.access.tensor] if type(value) is Tile else 0

    def check(self) -> None:
        """A rebound tile would reach the next iteration in Python, and does not on the device."""
        for name, old in self.before.items():
            new = self.frame.f_locals.get(name)
            if type(new) is not Tile:
                continue
            is_replaced = type(old) is Tile and old.access != new.access and self._uses(old) > self.uses[name]
            if is_replaced or type(old) in (int, float, type(None)):
                writer = current().last_write.get(new.access.tensor)
                raise KernelError(
                    "local-variable-used-out-of-scope",
                    f"`{name}` is read and then rebound in a loop, so the next iteration would not see its new value",
                    f"allocate `{name}` before the loop, and update it in place with `{name}[...] = ...`",
                    writer.source if writer else None,
                )


class LoopRange:
    """What `affine_range` and `sequential_range` give: an iterable that yields one symbolic value."""

    def __init__(self, type: AxisType, args: tuple[Any, ...], hints: Hints = ()) -> None:
        if not 1 <= len(args) <= 3:
            raise KernelTypeError(
                "invalid-argument",
                f"a range takes 1 to 3 arguments, not {len(args)}",
                "pass them as to `range`",
            )
        self.type = type
        self.hints = hints
        self.start = _bound(args[0]) if args[1:] else ZERO
        stop = args[1] if args[1:] else args[0]
        self.stop = stop if isinstance(stop, RunTimeScalar) else _bound(stop)
        self.step = int(DynamicScalar(_bound(args[2]))) if args[2:] else 1
        if not self.step:
            raise KernelError("invalid-argument", "the step of a range is zero", "use another step")

    def __iter__(self) -> Iterator[LoopVar]:
        if not is_starting_a_loop():
            problem = "this range yields one symbolic value, so only a `for` statement can iterate over it"
            raise KernelError("symbolic-value", problem, f"loop over it directly, or {UNROLL}")
        return self.named()

    def __len__(self) -> int:
        span = DynamicScalar(self.stop - self.start) if isinstance(self.stop, Expr) else self.stop
        return len(range(0, span, self.step))  # type: ignore[arg-type]

    def __reversed__(self) -> Any:
        last = DynamicScalar(self.start) + (len(self) - 1) * self.step
        return LoopRange(self.type, (last, DynamicScalar(self.start) - self.step, -self.step), self.hints)

    def named(self, name: str | None = None, carried: Carried | None = None) -> Iterator[LoopVar]:
        codegen = current()
        stop = self.stop if isinstance(self.stop, Expr) else codegen.use(self.stop.read())
        axis = Axis.over(name or assigned_name() or "i", self.type, self.start, stop, self.step)
        if axis.trip_count == 0 or axis.var.low > axis.var.high:
            return
        loop = Loop(axis, [], self.hints)
        codegen.verifier.check_loop(loop)
        codegen.enter(loop, axis.domain())
        try:
            yield LoopVar(loop)
        except GeneratorExit:
            if axis.trip_count == 1 and codegen.open[-1:] == [loop]:
                codegen.leave(loop)  # Leaving the only iteration early loses nothing.
            raise
        if carried and axis.trip_count != 1:
            carried.check()
        codegen.leave(loop)


def _bound(value: Any) -> Expr:
    bound = as_affine(value)
    if bound is None:
        fix = "wrap a tile in nt.scalar" if isinstance(value, Tile) else "use an integer; `//` keeps a division whole"
        raise KernelTypeError("invalid-argument", f"a range cannot be bounded by {value!r}", fix)
    return bound


class While:
    """Decides each test of a `while`. A run-time condition makes it a device loop, traced once."""

    def __init__(self, carried: tuple[str, ...]) -> None:
        self.names = carried
        self.loop: DoWhile | None = None

    def __call__(self, condition: Any) -> bool:
        if self.loop is not None:
            self._close(self.loop, condition)
            return False
        if not isinstance(condition, RunTimeScalar):
            return bool(condition)
        if condition.constant is None:
            raise KernelError(
                "while-loop-requires-unconditional-entry",
                "a device loop cannot test its condition before the first iteration",
                "start from `cond = nt.scalar(True)`, and set `cond` at the end of the body",
            )
        if condition.constant:
            self.loop, self.carried = DoWhile([]), Carried(self.names, sys._getframe(1))
            current().enter(self.loop)
        return bool(condition.constant)

    def _close(self, loop: DoWhile, condition: Any) -> None:
        scalar = condition if isinstance(condition, RunTimeScalar) else RunTimeScalar(condition)
        self.carried.check()
        loop.condition = current().use(scalar.read())
        current().leave(loop)
