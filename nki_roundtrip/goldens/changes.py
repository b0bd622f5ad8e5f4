"""Puts the changes between two functions into words."""

from __future__ import annotations

import linecache
from collections.abc import Iterator

from penguin_ir import Function, Instruction, Statement, Tensor
from penguin_ir.analysis.align import Change, Row, changes
from printer.dumps.graph import Graph
from printer.dumps.wording import Wording, one_line

_LONGEST_VALUE = 200


def describe_changes(left: Function, right: Function, most: int | None = None) -> list[str]:
    """Lines, of which those that show the left side start with `-` and the right with `+`. None if they are equal."""
    found = changes(left, right)
    if not found:
        return []
    sides = Wording(Graph(left)), Wording(Graph(right))
    lines = [line for change in found[:most] for line in _describe(change, *sides)]
    verbs = [_verb(change) for change in found]
    counts = ", ".join(
        f"{verbs.count(verb)} {verb}" for verb in ("changed", "moved", "added", "removed") if verb in verbs
    )
    return [*lines, counts + f"; the first {most} are shown" * (most is not None and len(found) > most)]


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
            old, new = _value(change.left, name, left), _value(change.right, name, right)
            yield f"    {name}: {old} -> {new}" + " (it is another, or differs in what is not shown)" * (old == new)
        if change.is_moved:
            yield f"    place: {_place(change.left, left)} -> {_place(change.right, right)}"
    for sign, side, wording in (("-", change.left, left), ("+", change.right, right)):
        if side is not None:
            yield f"{sign}   {_line(side, wording)}"
            if isinstance(side.subject, Statement) and (source := side.subject.source):
                code = linecache.getline(source.file, source.line).strip()
                yield one_line(f"{sign}     at {source}: {_shortened(code)}")


def _value(row: Row, name: str, wording: Wording) -> str:
    return _shortened(wording.value(row.fields[name].value))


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
    return wording.heading() if row.kind == "launch" else f"return {_value(row, 'result', wording)}"
