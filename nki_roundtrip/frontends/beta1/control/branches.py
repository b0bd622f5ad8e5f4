"""`if` statements and conditional expressions. On a symbolic condition, both arms are traced."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from nki_roundtrip.frontends.beta1.assignment import assign
from nki_roundtrip.frontends.beta1.control.undecided import merged
from nki_roundtrip.frontends.beta1.scalars import UNROLL, DynamicScalar, ScalarPredicate
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from nki_roundtrip.tracing.frames import assigned_name
from penguin_ir import If, Memory, Tensor
from penguin_ir.affine import Predicate


def open_condition(test: Any) -> Predicate | None:
    """The predicate, if the test is one that the ranges of its variables do not settle."""
    if isinstance(test, DynamicScalar):
        test = test != 0
    return test.predicate if isinstance(test, ScalarPredicate) and test.predicate.decided() is None else None


class Decided:
    is_symbolic = False

    def __init__(self, outcome: bool) -> None:
        self.runs_body = outcome
        self.runs_else = not outcome


class Arms:
    """An `If` while it is being traced."""

    def __init__(self, condition: Predicate) -> None:
        self.codegen = current()
        self.codegen.verifier.check_variables(condition.variables())
        self.statement = If(condition, [], [])
        self.codegen.enter(self.statement, condition)

    def switch(self) -> None:
        self.codegen.leave(self.statement)
        self.codegen.reenter(self.statement, self.statement.orelse, ~self.statement.condition)

    def close(self) -> None:
        self.codegen.leave(self.statement)
        self.codegen.drop_if_empty(self.statement)


class Branch(Arms):
    """A symbolic `if` statement. After each step, `rebound` holds what variables must be set to."""

    is_symbolic = runs_body = runs_else = True

    def __init__(
        self, condition: Predicate, assigned: tuple[str, ...], mutated: tuple[str, ...], frame: FrameType
    ) -> None:
        self.frame = frame
        self.assigned = assigned
        self.before = self._values(assigned)
        self.rebound: dict[str, Any] = {}
        grid = {axis.var for axis in current().function.grid}
        changes_python = any(
            type(value) is not Tile and not isinstance(value, type(sys)) for value in self._values(mutated).values()
        )
        if changes_python and set(condition.variables()) <= grid:
            current().demand_value(condition.variables(), "what this branch changes", UNROLL)
        super().__init__(condition)

    def _values(self, names: tuple[str, ...]) -> dict[str, Any]:
        variables = self.frame.f_locals if names else {}
        return {name: variables[name] for name in names if name in variables}

    def switch(self) -> None:
        self.after_body = self._values(self.assigned)
        self.rebound = self.before
        super().switch()

    def close(self) -> None:
        super().close()
        condition, after_else = self.statement.condition, self._values(self.assigned)
        self.rebound = {
            name: merged(f"`{name}`", condition, value, after_else.get(name, value))
            for name, value in self.after_body.items()
        }

    def refuse_exit(self, keyword: str) -> None:
        fix = f"put the rest of the block under `else`, or {UNROLL}"
        self.codegen.demand_value(self.statement.condition.variables(), f"whether this `{keyword}` happens", fix)


def choose(condition: Predicate, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """`a if condition else b`. Where either is an on-chip tile, both are copied into a new one."""
    arms = Arms(condition)
    codegen, statement = arms.codegen, arms.statement
    copy: Tile | None = None
    values = []
    for arm, advance in ((if_true, arms.switch), (if_false, lambda: None)):
        values.append(value := arm())
        if copy is None and _is_on_chip(value) and all(map(_can_copy, values)):
            access = value.as_operand()
            tensor = Tensor(access.shape, access.dtype, Memory.sbuf, name=assigned_name() or "chosen")
            copy = Tile(codegen.allocate(tensor, before=statement))
        if copy is not None and _can_copy(value):
            assign(copy, value)
        advance()
    if copy is None or not all(map(_can_copy, values)):
        arms.close()
        return merged("this conditional expression", condition, *values)
    codegen.leave(statement)
    if not _is_on_chip(values[0]):
        codegen.reenter(statement, statement.body, condition)
        assign(copy, values[0])
        codegen.leave(statement)
    _forbid_use_as_a_view(copy, condition, [value.access.tensor for value in values if _is_on_chip(value)])
    return copy


def _is_on_chip(value: Any) -> bool:
    return type(value) is Tile and value.access.tensor.memory.on_chip and not value.blocks


def _can_copy(value: Any) -> bool:
    return _is_on_chip(value) or type(value) in (int, float)


def _forbid_use_as_a_view(copy: Tile, condition: Predicate, sources: list[Tensor]) -> None:
    """In Python the result would be one of the tiles itself. A copy is that only while neither changes."""
    codegen = current()
    sources = [tensor for tensor in sources if tensor in codegen.verifier.visible]
    writers = [codegen.last_write.get(tensor) for tensor in sources]

    def guard(is_written: bool) -> None:
        if sources and (is_written or writers != [codegen.last_write.get(tensor) for tensor in sources]):
            fix = f"write an `if` statement around the code that uses it, or {UNROLL}"
            codegen.demand_value(condition.variables(), f"which tile `{copy.access.tensor.name}` stands for", fix)

    codegen.guards[copy.access.tensor] = guard
