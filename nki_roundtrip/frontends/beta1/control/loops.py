"""Loops whose bodies are traced once, and the check that once is enough."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from nki_roundtrip.frontends.beta1.control.later_writes import close_loop
from nki_roundtrip.frontends.beta1.control.run_time import RunTimeScalar
from nki_roundtrip.frontends.beta1.control.state import snapshot
from nki_roundtrip.frontends.beta1.control.undecided import Undecided, is_same
from nki_roundtrip.frontends.beta1.scalars import UNROLL, DynamicScalar, LoopVar, as_affine
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name, is_starting_a_loop
from penguin_ir import Axis, AxisType, DoWhile, KernelError, Loop
from penguin_ir.affine import ZERO, Expr
from penguin_ir.diagnostics import KernelTypeError
from penguin_ir.function import Hints


class Carried:
    """What the function held when a loop began, but for the variables that each iteration sets afresh."""

    def __init__(self, read_first: tuple[str, ...], fresh: frozenset[str], frame: FrameType) -> None:
        self.read_first, self.fresh, self.frame = read_first, fresh, frame
        self.before = self._values()
        uses = current().uses
        self.uses = {name: uses[old.access.tensor] for name, old in self.before.items() if type(old) is Tile}

    def _values(self) -> dict[str, Any]:
        variables = {name: value for name, value in self.frame.f_locals.items() if name not in self.fresh}
        return {name: slot.value for name, slot in snapshot(variables).items()}

    def _was_read(self, name: str, new: Any) -> bool:
        old = self.before[name]
        if type(old) is Tile:
            return not is_same(old, new) and current().uses[old.access.tensor] > self.uses[name]
        return type(old) in (int, float, type(None)) and type(new) is Tile and name in self.read_first

    def check(self) -> None:
        """A rebound tile would reach the next iteration in Python, and does not on the device."""
        for name, new in self._values().items():
            if type(new) in (Tile, Undecided) and self.before.get(name, new) is not new and self._was_read(name, new):
                writer = current().last_write(new.access.tensor) if type(new) is Tile else None
                raise KernelError(
                    "local-variable-used-out-of-scope",
                    f"`{name}` is read and then rebound in a loop, so the next iteration would not see its new value",
                    f"allocate `{name}` before the loop, and update it in place with `{name}[...] = ...`",
                    writer.source if writer else current().open[-1].source,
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
        close_loop(loop)


def finish_parallel_loops(frame: FrameType) -> None:
    """For a `return` inside `affine_range`, as in AWS's profiling tutorial.

    Such a loop has no first iteration to stop after: the body is traced up to the `return`, and all of them run.
    """
    codegen = current()
    for loop in reversed(list(codegen.open)):
        is_own = loop.source is not None and loop.source.code is frame.f_code
        if not (is_own and isinstance(loop, Loop) and loop.axis.type is AxisType.Parallel):
            return
        close_loop(loop)


def _bound(value: Any) -> Expr:
    bound = as_affine(value)
    if bound is None:
        fix = "wrap a tile in nt.scalar" if isinstance(value, Tile) else "use an integer; `//` keeps a division whole"
        raise KernelTypeError("invalid-argument", f"a range cannot be bounded by {value!r}", fix)
    if abs(bound.const) >= 2**62:
        raise KernelError("invalid-argument", f"a range cannot be bounded by {bound.const:,}", "check the bound")
    return bound


class While:
    """Decides each test of a `while`. A run-time condition makes it a device loop, traced once."""

    def __init__(self, read_first: tuple[str, ...], fresh: frozenset[str]) -> None:
        self.names = read_first, fresh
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
            self.loop, self.carried = DoWhile([]), Carried(*self.names, sys._getframe(1))
            current().enter(self.loop)
        return bool(condition.constant)

    def _close(self, loop: DoWhile, condition: Any) -> None:
        scalar = condition if isinstance(condition, RunTimeScalar) else RunTimeScalar(condition)
        self.carried.check()
        loop.condition = current().use(scalar.read())
        close_loop(loop)
