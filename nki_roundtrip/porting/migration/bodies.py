"""Writes the new body of a kernel: its checks on entry, then its draft, with the comments of the old one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import black

from nki_roundtrip.launch import Launch
from nki_roundtrip.porting.migration.guards import Guards
from penguin_ir import Function, KernelError, Shape, Statement, Tensor, first_difference
from penguin_ir.passes.port import draft_for_nki
from printer import literals
from printer.current.spelling import host_dtype
from printer.drafts import NkiDraft
from printer.literals import Call
from printer.names import Names

# For a file and line: the first line of its statement, and the comments above and beside that statement.
Comments = Mapping[tuple[str, int], tuple[int, Sequence[str]]]


class _BodyCodegen(NkiDraft):
    def __init__(self, function: Function, comments: Comments, module_names: Names, outer_names: set[str]) -> None:
        # A tile of the same name would hide a global from the check on entry.
        self.reserved_names = (*self.reserved_names, "zlib", "len", *outer_names)  # type: ignore[assignment, misc]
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


class Body:
    """One kernel's body, with a branch for each set of shapes and constants that it was launched with."""

    def __init__(
        self, launches: Sequence[Guards], comments: Comments, module_names: Names, line_length: int | None
    ) -> None:
        variants: dict[tuple[str, ...], Guards] = {}
        for guards in launches:
            first = variants.setdefault(tuple(guards.tests.values()), guards)
            if first_difference(first.launch.function, guards.launch.function):
                raise _ambiguous(guards.launch, "like arguments but another grid or target")
        drafts = {guards: draft_for_nki(guards.launch.function) for guards in variants.values()}
        self.cores, *others = {draft.grid[0].size for draft in drafts.values()}
        if others:
            raise _ambiguous(launches[-1].launch, "one core in one place, and two in another")
        self.grids = {_grid(guards) for guards in drafts}
        outer_names = {name for guards in drafts for name in guards.outer_names}
        self.grid_name = Names({*launches[0].tests, *outer_names}, ()).for_user("grid")
        self.preamble = list(dict.fromkeys(text for guards in drafts for text in guards.imports))  # For the module.
        self._helpers = ", ".join(dict.fromkeys(name for guards in drafts for name in guards.helpers))
        self._line_length = line_length
        self._branches: dict[Guards, list[str]] = {}
        for guards, draft in drafts.items():
            codegen = _BodyCodegen(draft, comments, module_names, outer_names)
            self._branches[guards] = codegen.write_body(guards.paths) + ["return"] * (
                draft.result is None and len(drafts) > 1
            )
            self.preamble += codegen.constants

    def lines(self, takes_grid: bool) -> list[str]:
        lines = [
            "# Ported from Beta 1, and right only for the shapes and constants that are checked here.",
            *[f"# It no longer calls {self._helpers}, so edits there have no effect here."] * bool(self._helpers),
            f'assert nl.num_programs(0) == {self.cores}, "ported for {("one core", "two cores")[self.cores - 1]}"',
        ]
        is_alone = len(self._branches) == 1
        for guards, body in self._branches.items():
            checks = [self._grid_check(_grid(guards))] * takes_grid
            if is_alone:
                lines += [f'assert {test}, "ported for another {given}"' for given, test in guards.tests.items()]
                lines += [*checks, "", *body]
            else:
                lines += [f"if {' and '.join(guards.tests.values()) or True}:"]
                lines += [line and f"    {line}" for line in checks + body]
        lines += ['assert False, "ported for other arguments"'] * (not is_alone)
        if self._line_length:
            return black.format_str("\n".join(lines), mode=black.Mode(line_length=self._line_length - 4)).splitlines()
        return lines

    def _grid_check(self, grid: Shape) -> str:
        spellings = [None, *grid[: len(grid) == 1], grid]
        test = " or ".join(f"{self.grid_name} == {each}" for each in spellings)
        return f'assert {test}, "ported for another grid"'


def _grid(guards: Guards) -> Shape:
    return tuple(axis.size for axis in guards.launch.function.grid)


def _ambiguous(launch: Launch, difference: str) -> KernelError:
    problem = f"`{launch.kernel.__name__}` is launched with {difference}, so one ported kernel cannot serve both"
    return KernelError("cannot-port", problem, "make a copy of the kernel for each", launch.site)
