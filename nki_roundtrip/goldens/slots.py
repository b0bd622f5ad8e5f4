"""Which golden is whose, when a file launches one kernel in several ways."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

from nki_roundtrip.goldens.inputs import signatures
from nki_roundtrip.goldens.store import Golden
from penguin_ir import Function, KernelError
from penguin_ir.analysis.duplicates import originals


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
        free = {golden: _stored(golden) for golden in (Golden.named(folder, name, number) for number in sorted(taken))}
        original = originals([*filter(None, free.values()), *functions])
        assigned: dict[Function, Golden] = {}
        keys: list[Callable[[Any], Hashable]] = [original.get, _arguments, lambda function: None]
        for key in keys:
            fitting: dict[Hashable, list[Golden]] = defaultdict(list)
            for golden, stored in reversed(free.items()):
                fitting[key(stored)].append(golden)
            for function in functions:
                if function not in assigned and (goldens := fitting[key(function)]):
                    assigned[function] = goldens.pop()
                    del free[assigned[function]]
        unused = (Golden.named(folder, name, number) for number in itertools.count(1) if number not in taken)
        return [assigned.get(function) or next(unused) for function in functions]


def _stored(golden: Golden) -> Function | None:
    try:
        return golden.function
    except (KernelError, OSError):  # Reported when the golden is judged.
        return None


def _arguments(function: Function | None) -> Hashable:
    return function and tuple(signatures(function))
