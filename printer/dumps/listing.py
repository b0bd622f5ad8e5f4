"""The printed kernel, with the statement that each of its lines belongs to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from penguin_ir import Alloc, Dialect, Function, Statement
from printer.beta1.codegen import Beta1Codegen
from printer.codegen import NkiCodegen
from printer.current.codegen import CurrentCodegen


class _Recording(NkiCodegen):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self.body: list[str] = []
        self.owners: dict[int, tuple[Statement, ...]] = {}

    @contextmanager
    def recording(self, *statements: Statement) -> Iterator[None]:
        """Gives the statements those of the new lines that no nested statement has taken."""
        self.body, first = self.lines, len(self.lines)
        yield
        for position in range(first, len(self.lines)):
            if self.lines[position]:
                self.owners.setdefault(position, statements)


class _Beta1(_Recording, Beta1Codegen):
    def codegen(self, statement: Statement) -> None:
        with self.recording(statement):
            super().codegen(statement)

    def _codegen_definition(self, alloc: Alloc, instruction: Statement) -> bool:
        with self.recording(alloc, instruction):
            return super()._codegen_definition(alloc, instruction)


class _Current(_Recording, CurrentCodegen):
    def codegen(self, statement: Statement) -> None:
        with self.recording(statement):
            super().codegen(statement)


class Listing:
    def __init__(self, function: Function) -> None:
        self.codegen = out = (_Beta1 if function.dialect is Dialect.beta1 else _Current)(function)
        self.text = out.codegen_module()
        # The preamble is written last, so only now is it known where the body starts.
        first = self.text.count("\n", 0, self.text.index("\n".join(out.body))) + 1
        self.lines: dict[Statement, list[int]] = {}
        for position, statements in sorted(out.owners.items()):
            for statement in statements:
                self.lines.setdefault(statement, []).append(first + position)
