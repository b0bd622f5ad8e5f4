"""Which golden is whose, when a file launches one kernel in several ways."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from nki_roundtrip.goldens.inputs import signatures
from nki_roundtrip.goldens.store import Golden
from penguin_ir import Function, KernelError, first_difference


class Slots:
    """The goldens in a folder, by the name that they share apart from a launch's number."""

    def __init__(self, goldens: Iterable[Golden]) -> None:
        self.numbers: dict[Path, set[int]] = defaultdict(set)
        for golden in goldens:
            stem, _, number = golden.module.stem.rpartition("-")
            self.numbers[golden.module].add(1)
            if number.isdecimal():
                self.numbers[golden.module.with_name(f"{stem}.py")].add(int(number))

    def assign(self, functions: Sequence[Function], folder: Path, name: str) -> list[Golden]:
        """By content before order, so that adding, removing or reordering a launch leaves the others their goldens."""
        taken = self.numbers[Golden.named(folder, name).module]
        free = [Golden.named(folder, name, number) for number in sorted(taken)]
        assigned: dict[Function, Golden] = {}
        for fits in (_is_same, _has_same_arguments, None):
            for function in functions:
                fitting = (golden for golden in free if fits is None or _holds(fits, golden, function))
                if function not in assigned and (golden := next(fitting, None)):
                    assigned[function] = golden
                    free.remove(golden)
        unused = (Golden.named(folder, name, number) for number in itertools.count(1) if number not in taken)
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
