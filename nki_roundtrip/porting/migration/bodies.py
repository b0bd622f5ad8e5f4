"""Writes the new body of a kernel: its checks on entry, then its draft, with the comments of the old one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import black

from nki_roundtrip.launch import Launch
from nki_roundtrip.porting.drafts import NkiDraft
from nki_roundtrip.porting.migration.guards import Guards
from penguin_ir import Function, KernelError, Statement, Tensor, first_difference
from penguin_ir.passes.port import draft_for_nki
from printer import literals
from printer.current.spelling import host_dtype
from printer.literals import Call
from printer.names import Names

# For a file and line: the first line of its statement, and the comments above and beside that statement.
Comments = Mapping[tuple[str, int], tuple[int, Sequence[str]]]


class Body(NamedTuple):
    lines: list[str]
    constants: list[str]  # Statements for the top level of the module.
    cores: int


class _BodyCodegen(NkiDraft):
    def __init__(self, function: Function, comments: Comments, module_names: Names) -> None:
        super().__init__(function)
        self.comments = comments
        self.module_names = module_names
        self.constants: list[str] = []
        self._commented: set[int] = set()

    def write_body(self, paths: Mapping[Tensor, str]) -> list[str]:
        function = self.function
        renamed = {name: paths[t] for t in function.parameters if (name := self.declare(t)) != paths[t]}
        if renamed:
            self.write_line(f"{', '.join(renamed)} = {', '.join(renamed.values())}")
        if function.grid[0].size > 1:
            self.write_line(f"{self.declare(function.grid[0].var)} = nl.program_id(0)")
        self.codegen_block(function.body)
        self.codegen_return()
        return self.lines

    def announce(self, statement: Statement) -> None:
        for call in reversed(list(statement.source.stack())) if statement.source else ():
            line, comments = self.comments.get((call.file, call.line), (0, ()))
            if comments and line not in self._commented:
                self._commented.add(line)
                if self.lines and self.lines[-1] and not self.lines[-1].endswith(":"):
                    self.write_line()
                for comment in comments:
                    self.write_line(comment)

    def _creation(self, tensor: Tensor) -> Call:
        if tensor.constant is None:
            return super()._creation(tensor)
        name = self.module_names.for_printer(f"{self.function.name}_{tensor.name}".upper())
        self.constants.append(f"{name} = {literals.array(tensor.constant, tensor.dtype, host_dtype(tensor.dtype))}")
        return Call("nl.shared_constant", [name], {})


def ported_body(launches: Sequence[Launch], comments: Comments, module_names: Names, line_length: int | None) -> Body:
    """One kernel's body, with a branch for each set of shapes and constants that it was launched with."""
    variants: dict[tuple[str, ...], Guards] = {}
    for launch in launches:
        guards = Guards(launch)
        if first_difference(variants.setdefault(tuple(guards.tests.values()), guards).launch.function, launch.function):
            raise _ambiguous(launch, "like arguments but another grid, target or global variable")
    drafts = [draft_for_nki(guards.launch.function) for guards in variants.values()]
    cores, *others = {draft.grid[0].size for draft in drafts}
    if others:
        raise _ambiguous(launches[-1], "one core in one place, and two in another")
    lines = [
        "# Ported from Beta 1, and right only for the shapes and constants that are checked here.",
        f'assert nl.num_programs(0) == {cores}, "ported for {("one core", "two cores")[cores - 1]}"',
    ]
    constants = []
    for guards, draft in zip(variants.values(), drafts, strict=True):
        codegen = _BodyCodegen(draft, comments, module_names)
        body = codegen.write_body(guards.paths)
        constants += codegen.constants
        if len(variants) == 1:
            lines += [f'assert {test}, "ported for another {given}"' for given, test in guards.tests.items()]
            lines += ["", *body]
        else:
            body += ["return"] * (draft.result is None)
            lines += [f"if {' and '.join(guards.tests.values()) or True}:", *(line and f"    {line}" for line in body)]
    lines += ['assert False, "ported for other arguments"'] * (len(variants) > 1)
    if line_length:
        lines = black.format_str("\n".join(lines), mode=black.Mode(line_length=line_length - 4)).splitlines()
    return Body(lines, constants, cores)


def _ambiguous(launch: Launch, difference: str) -> KernelError:
    problem = f"`{launch.kernel.__name__}` is launched with {difference}, so one ported kernel cannot serve both"
    return KernelError("cannot-port", problem, "make a copy of the kernel for each", launch.site)
