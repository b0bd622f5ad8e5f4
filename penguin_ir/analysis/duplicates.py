"""Finds the equal functions among many, without comparing every pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from penguin_ir.analysis.compare import first_difference
from penguin_ir.function import Function

_FEW = 8  # A comparison stops at the first difference, so for these it is quicker than hashing all of each.


def originals(functions: Sequence[Function]) -> dict[Function, Function]:
    """For each function, the first of them that equals it."""
    alike: dict[int, list[Function]] = defaultdict(list)
    found = {}
    for function in functions:
        earlier = alike[_hash(function) if len(functions) > _FEW else 0]
        found[function] = next((other for other in earlier if not first_difference(other, function)), function)
        if found[function] is function:
            earlier.append(function)
    return found


def _hash(function: Function) -> int:
    from penguin_ir.analysis.align import structural_hash  # Most commands never need it.

    return structural_hash(function)
