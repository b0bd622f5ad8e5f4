"""Which golden is whose, when a file launches one kernel in several ways."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

from nki_roundtrip.goldens.inputs import signatures
from nki_roundtrip.goldens.store import Golden
from penguin_ir import Function, KernelError, first_difference


def assign_goldens(functions: Sequence[Function], folder: Path, name: str, known: set[Path]) -> list[Golden]:
    """By content before order, so that adding, removing or reordering a launch leaves the others their goldens."""

    def numbered(number: int) -> Golden:
        return Golden.named(folder, name, number)

    stem = numbered(1).module.stem
    suffixes = (path.stem.removeprefix(f"{stem}-") for path in known if path.parent == folder)
    numbers = sorted({1, *(int(suffix) for suffix in suffixes if suffix.isdecimal())})
    free = [golden for golden in map(numbered, numbers) if golden.module in known]
    assigned: dict[Function, Golden] = {}
    for fits in (_is_same, _has_same_arguments, None):
        for function in functions:
            fitting = (golden for golden in free if fits is None or _holds(fits, golden, function))
            if function not in assigned and (golden := next(fitting, None)):
                assigned[function] = golden
                free.remove(golden)
    unused = (golden for golden in map(numbered, itertools.count(1)) if golden.module not in known)
    return [assigned.get(function) or next(unused) for function in functions]


def _holds(fits: Callable[[Function, Function], bool], golden: Golden, function: Function) -> bool:
    try:
        return fits(golden.function, function)
    except (KernelError, OSError):  # Reported when the golden is judged.
        return False


def _is_same(stored: Function, function: Function) -> bool:
    return first_difference(stored, function) is None


def _has_same_arguments(stored: Function, function: Function) -> bool:
    return signatures(stored) == signatures(function)
