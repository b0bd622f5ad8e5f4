"""Puts the changes between two functions into words."""

from __future__ import annotations

import linecache
from collections.abc import Iterator

import numpy as np

from nki_roundtrip.goldens.tolerance import compare_elements
from penguin_ir import Dialect, Function, If, Instruction, Loop, Statement, Tensor, first_difference
from penguin_ir.analysis.align import Change, Field, Row, changes
from penguin_ir.analysis.divergence import first_divergence
from printer.dumps.graph import Graph
from printer.dumps.wording import Wording, one_line

_LONGEST_VALUE = 200


def describe_changes(left: Function, right: Function, most: int | None = None) -> list[str]:
    """Lines, of which those that show the left side start with `-` and the right with `+`. Empty if they are equal."""
    found = changes(left, right)
    if not found:  # Or else they differ only in bits that no field shows, such as a NaN's.
        return str(first_difference(left, right) or "").splitlines()
    sides = Wording(Graph(left)), Wording(Graph(right))
    lines = [line for change in found[:most] for line in _describe(change, *sides)]
    if left.dialect is right.dialect is Dialect.nki and any(map(_is_structural, found)):
        lines[:0] = _divergence(*sides)
    verbs = [_verb(change) for change in found]
    counts = ", ".join(
        f"{verbs.count(verb)} {verb}" for verb in ("changed", "moved", "added", "removed") if verb in verbs
    )
    return [*lines, counts + f"; the first {most} are shown" * (most is not None and len(found) > most)]


def _is_structural(change: Change) -> bool:
    """One new number can split a recovered loop, and the changes that follow from that would bury it."""
    rows = change.left, change.right
    return any(isinstance(row.subject, Loop | If) for row in rows if row) or not all(rows)


def _divergence(left: Wording, right: Wording) -> Iterator[str]:
    runs = first_divergence(left.graph.function, right.graph.function)
    if runs is None:
        return
    yield "first to differ, in the order that instructions run"
    old, new = runs
    if old and new and type(old.instruction) is type(new.instruction):
        for name, before in old.fields.items():
            if before != (after := new.fields[name]):
                is_plain = isinstance(before, str) and isinstance(after, str)
                yield one_line(f"    {name}: {before} -> {after}") if is_plain else f"    {name} differs"
    for sign, run, wording in zip("-+", runs, (left, right), strict=True):
        if run is None:
            yield f"{sign}   the end of the kernel"
            continue
        yield from _sourced(sign, wording.statement(run.instruction), run.instruction)
        if indices := [f"{wording.variable(var)} = {value}" for var, value in run.point.items() if var.high > var.low]:
            yield f"{sign}     when {', '.join(indices)}"


def _verb(change: Change) -> str:
    if change.left is None or change.right is None:
        return "added" if change.left is None else "removed"
    return "changed" if change.fields else "moved"


def _describe(change: Change, left: Wording, right: Wording) -> Iterator[str]:
    row = change.right or change.left
    assert row is not None
    yield f"{_verb(change)} {row.subject.mnemonic if isinstance(row.subject, Instruction) else row.kind.lower()}"
    if change.left and change.right:
        for name in change.fields:
            yield f"    {name}: {_transition(change.left.fields[name], change.right.fields[name], left, right)}"
        if change.is_moved:
            yield f"    place: {_place(change.left, left)} -> {_place(change.right, right)}"
    for sign, side, wording in (("-", change.left, left), ("+", change.right, right)):
        if side is not None:
            yield from _sourced(sign, _line(side, wording), side.subject)


def _sourced(sign: str, line: str, subject: object) -> Iterator[str]:
    yield f"{sign}   {line}"
    if isinstance(subject, Statement) and (source := subject.source):
        code = linecache.getline(source.file, source.line).strip()
        yield one_line(f"{sign}     at {source}: {_shortened(code)}")


def _transition(old: Field, new: Field, left: Wording, right: Wording) -> str:
    if isinstance(old.value, np.ndarray) and isinstance(new.value, np.ndarray):
        return compare_elements(old.value, new.value, drift=None)[1]
    before, after = left.value(old.value), right.value(new.value)
    unseen = "a name now means something else" if old.form == new.form else "its layout in memory differs"
    return f"{_shortened(before)} -> {_shortened(after)}" + f" ({unseen})" * (before == after)


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _place(row: Row, wording: Wording) -> str:
    if not row.places:
        return "the top level"
    outer, block = row.places[-1]
    return f"{'the else of ' * (block == 'orelse')}`{_line(outer, wording)}`"


def _line(row: Row, wording: Wording) -> str:
    if isinstance(row.subject, Statement):
        return wording.statement(row.subject)
    if isinstance(row.subject, Tensor):
        return f"argument {wording.tensor(row.subject)}"
    return wording.heading() if row.kind == "launch" else f"return {wording.value(row.subject.result)}"
