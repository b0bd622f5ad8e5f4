"""Gives recovered loops the names and lines of the `for` statements that they came from, where that is certain."""

from __future__ import annotations

import functools
import itertools
import linecache
import re
from collections.abc import Collection, Iterator

from penguin_ir import Alloc, Block, Loop, Source, Statement

_FOR = re.compile(r"for\s+\(?(\w+)")
_FROM_ZERO = re.compile(r"\s*for\s+(\w+)\s+in\s+[\w.]*range\((?:[^,()]|\([^()]*\))*\)\s*:")
# A loop in the source: the calls that lead to it, and its line and variable.
_SourceLoop = tuple[tuple[tuple[str, int], ...], int, str]


def name_loops(block: Block, outer: int = 0, depth: int = 0, all_repeat: bool = False) -> None:
    """`outer` source loops enclose the block, and `depth` recovered ones. `all_repeat`: none has just one iteration."""
    for statement in block:
        if not isinstance(statement, Loop):
            for nested in statement.blocks:
                name_loops(nested, outer, depth, all_repeat)
            continue
        nest = [loop for loop in _only_children(statement) if isinstance(loop, Loop)]
        first, last = (_edge(statement, end) for end in (0, -1))
        pairs = zip(_loops_around(first), _loops_around(last), strict=False)
        common = [mine for mine, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)]
        # A source loop of one iteration leaves no loop behind, and then the names cannot be matched up.
        spare = len(common) - outer - len(nest)
        is_matched = spare == 0 or (all_repeat and spare > 0)
        for at, loop in enumerate(nest):
            name = "_"
            if is_matched and first:
                calls, line, name = common[at - len(nest)]
                loop.source = [*first.stack()][-1 - len(calls)].at_line(line)
            loop.axis.var.name = _plain_name(depth + at) if name == "_" else name
        name_loops(nest[-1].body, max(outer, len(common)), depth + len(nest), all_repeat)


def mark_renumbered(block: Block, earlier: Collection[_SourceLoop] = ()) -> None:
    """Renames each loop variable that may not hold the values of its namesake, for reports that quote a value.

    A recovered loop counts from 0. Its `for` may not, or may have had `earlier` iterations that were unlike the rest.
    """
    begun = set(earlier)
    for statement in _without_allocations(block):
        if isinstance(statement, Loop) and (source := statement.source):
            var, header = statement.axis.var, _FROM_ZERO.match(linecache.getline(source.file, source.line))
            if not header or header[1] != var.name or [*_loops_around(source)][-1] in begun:
                var.name += "_repeat"
        for nested in statement.blocks:
            mark_renumbered(nested, () if isinstance(statement, Loop) else begun)
        begun.update(_loops_around(_edge(statement, -1)))


def _without_allocations(block: Block) -> Block:
    return [statement for statement in block if not isinstance(statement, Alloc)]


def _children(statement: Statement) -> Block:
    return [nested for block in statement.blocks for nested in _without_allocations(block)]


def _only_children(statement: Statement) -> Iterator[Statement]:
    """The statement, the only one inside it, and so on."""
    yield statement
    if len(inside := _children(statement)) == 1:
        yield from _only_children(inside[0])


def _plain_name(depth: int) -> str:
    return "ijk"[depth] if depth < 3 else f"i{depth}"


def _edge(statement: Statement, end: int) -> Source | None:
    """The source of the first or the last instruction inside a statement."""
    while inside := _children(statement):
        statement = inside[end]
    return statement.source


def _loops_around(source: Source | None) -> Iterator[_SourceLoop]:
    calls: tuple[tuple[str, int], ...] = ()
    for call in reversed(list(source.stack())) if source else ():
        enclosing = _enclosing_loops(call.file, id(linecache.getlines(call.file)))
        for line, name in enclosing[call.line - 1] if call.line <= len(enclosing) else ():
            yield calls, line, name
        calls += ((call.file, call.line),)


@functools.lru_cache(maxsize=256)
def _enclosing_loops(file: str, version: int) -> list[tuple[tuple[int, str], ...]]:
    """For each line, the `for` statements around it within its function, going by indentation."""
    blocks: list[tuple[int, tuple[tuple[int, str], ...]]] = [(-1, ())]
    found = []
    for number, line in enumerate(linecache.getlines(file), 1):
        text = line.lstrip()
        if text and not text.startswith(("#", ")", "]")):
            indent = len(line) - len(text)
            while blocks[-1][0] >= indent:
                blocks.pop()
            if text.startswith("def "):
                blocks.append((indent, ()))
            elif loop := _FOR.match(text):
                blocks.append((indent, (*blocks[-1][1], (number, loop[1]))))
        found.append(blocks[-1][1])
    return found
