"""`if` statements and conditional expressions. On a symbolic condition, both arms are traced."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1.assignment import assign
from nki_roundtrip.frontends.beta1.control.later_writes import refuse_writes
from nki_roundtrip.frontends.beta1.control.state import Slot, contents_of, snapshot
from nki_roundtrip.frontends.beta1.control.undecided import Undecided, is_same, merged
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
        self.is_per_program = set(condition.variables()) <= {axis.var for axis in current().function.grid}
        self.changed = {
            name: value
            for name in mutated
            if contents_of(value := frame.f_locals.get(name)) is not None or type(value) in (set, np.ndarray)
        }
        code = frame.f_code
        sets_global = not {*assigned} <= {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        if self.is_per_program and (self.changed or sets_global):
            _demand_programs(condition)
        self.held = self._slots()
        super().__init__(condition)

    def _values(self, names: tuple[str, ...]) -> dict[str, Any]:
        variables = self.frame.f_locals if names else {}
        return {name: variables[name] for name in names if name in variables}

    def _slots(self) -> dict[str, Slot]:
        """In a loop, only what the arms themselves store to: a helper may be an allocator, which both must advance."""
        if not self.is_per_program:
            return snapshot(self.changed)
        variables = self.frame.f_locals.items()
        return snapshot({name: value for name, value in variables if name not in self.assigned and name[:2] != "__"})

    def _changes(self) -> dict[str, Slot]:
        slots = self._slots()
        changes = {
            path: slot
            for path, slot in slots.items()
            if path not in self.held or not is_same(self.held[path].value, slot.value)
        }
        if self.is_per_program and (changes or len(slots) != len(self.held)):
            _demand_programs(self.statement.condition)
        return changes

    def switch(self) -> None:
        self.after_body, self.changed_by_body = self._values(self.assigned), self._changes()
        self.rebound = self.before
        for path in self.changed_by_body.keys() & self.held.keys():
            self.held[path].put(self.held[path].value)
        super().switch()

    def close(self) -> None:
        super().close()
        condition, after_else = self.statement.condition, self._values(self.assigned)
        self.rebound = {
            name: merged(f"`{name}`", condition, value, after_else.get(name, value))
            for name, value in self.after_body.items()
        }
        changed_by_else = self._changes()
        for path, slot in (self.changed_by_body | changed_by_else).items():
            unchanged = self.held.get(path, slot)
            values = (changes.get(path, unchanged).value for changes in (self.changed_by_body, changed_by_else))
            is_appended = path not in self.held and isinstance(slot.container, list)
            slot.put(Undecided(f"`{path}`", condition) if is_appended else merged(f"`{path}`", condition, *values))

    def refuse_exit(self, keyword: str) -> None:
        fix = f"put the rest of the block under `else`, or {UNROLL}"
        self.codegen.demand_value(self.statement.condition.variables(), f"whether this `{keyword}` happens", fix)


def _demand_programs(condition: Predicate) -> None:
    current().demand_value(condition.variables(), "what this branch changes", UNROLL)


def choose(condition: Predicate, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Any:
    """`a if condition else b`. Where either is an on-chip tile, both are copied into a new one."""
    arms = Arms(condition)
    codegen, statement = arms.codegen, arms.statement
    copy: Tile | None = None
    values = []
    for arm, advance in ((if_true, arms.switch), (if_false, lambda: None)):
        values.append(value := arm())
        if copy is None and _is_on_chip(value) and all(_fits(held, value) for held in values):
            access = value.as_operand()
            tensor = Tensor(access.shape, access.dtype, Memory.sbuf, name=assigned_name() or "chosen")
            copy = Tile(codegen.allocate(tensor, before=statement))
        if copy is not None and _fits(value, copy):
            assign(copy, value)
        advance()
    if copy is None or not all(_fits(value, copy) for value in values):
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


def _fits(value: Any, tile: Tile) -> bool:
    """Whether a tile of this shape and type holds the value unchanged."""
    if _is_on_chip(value):
        mine, theirs = value.as_operand(), tile.as_operand()
        return bool((mine.shape, mine.dtype) == (theirs.shape, theirs.dtype))
    if type(value) not in (int, float):
        return False
    with np.errstate(all="ignore"):
        single = np.float32(value)
        return bool(single.astype(tile.access.dtype.storage) == single)


def _forbid_use_as_a_view(copy: Tile, condition: Predicate, sources: list[Tensor]) -> None:
    """In Python the result would be one of the tiles itself. A copy is that only while neither changes."""
    codegen = current()
    sources = [tensor for tensor in sources if tensor in codegen.verifier.visible]
    writers = [codegen.last_write(tensor) for tensor in sources]
    chosen_in = list(codegen.open)

    def refuse() -> None:
        fix = f"write an `if` statement around the code that uses it, or {UNROLL}"
        current().demand_value(condition.variables(), f"which tile `{copy.access.tensor.name}` stands for", fix)

    def guard(is_written: bool) -> None:
        if sources and (is_written or writers != [codegen.last_write(tensor) for tensor in sources]):
            refuse()
        for tensor in sources:
            refuse_writes(tensor, chosen_in, refuse)

    codegen.guards[copy.access.tensor] = guard
