"""Finds what will fail, or be undefined, on the device. It needs shapes only. Each module has one family of rules."""

from __future__ import annotations

from collections.abc import Iterator

from penguin_ir.function import Function
from penguin_ir.lint import accumulation, addressing, capacity, chance, instructions, interface, loops, races, unwritten
from penguin_ir.lint.findings import Finding, finding, reported
from penguin_ir.lint.history import Unrolled

__all__ = ["Finding", "lint"]

_FAMILIES = (instructions, interface, addressing, unwritten, chance, loops, races, accumulation, capacity)


def lint(function: Function) -> list[Finding]:
    """Every finding that no comment silences, each once, in the order of the source."""
    kernel = Unrolled(function)
    return reported([*(found for family in _FAMILIES for found in family.check(kernel)), *_gaps(kernel)])


def _gaps(kernel: Unrolled) -> Iterator[Finding]:
    """Says what was too large to check, so that silence means something."""
    fix = "lint it with smaller shapes too"
    if trips := kernel.timeline.most_trips:
        problem = (
            f"the kernel is too long to unroll, so each loop was followed for {trips:,} iterations at most, "
            "and unwritten memory was not looked for"
        )
        yield finding(False, "partly-checked", kernel.timeline.sites[0].statement, problem, fix)
    for tensor in kernel.too_large:
        problem = f"`{tensor.name}` is accessed in too many separate pieces to follow its reads and writes"
        yield finding(False, "partly-checked", kernel.origin(tensor), problem, fix, tensor.name)
    for tensor, history in kernel.histories.items():
        if (every := history.cells.sampling) > 1:
            problem = f"`{tensor.name}` is accessed so often that only one part in {every:,} was followed"
            yield finding(False, "partly-checked", kernel.origin(tensor), problem, fix, tensor.name)
