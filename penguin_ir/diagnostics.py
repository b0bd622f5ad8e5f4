"""The one error type that users see, and the source locations that it points at."""

from __future__ import annotations

import bisect
import functools
import linecache
import os
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple


class Source(NamedTuple):
    """A place in the user's code, and the call that led there.

    Holds a bytecode offset, because finding its line takes time linear in the function's length.
    """

    code: CodeType
    offset: int
    caller: Source | None = None
    twin: Source | None = None  # Core 1's place, for a statement that two cores share.

    def on_core(self, core: int) -> Source:
        return self.twin if core and self.twin else self

    @property
    def file(self) -> str:
        return self.code.co_filename

    @property
    def line(self) -> int:
        starts, lines = _line_table(_Unhashed(self.code))
        return (self.offset >= 0 and lines[bisect.bisect_right(starts, self.offset) - 1]) or self.code.co_firstlineno

    def at_line(self, line: int) -> Source:
        """Another line of the same function, or this place if the function has no code there."""
        starts, lines = _line_table(_Unhashed(self.code))
        return Source(self.code, starts[lines.index(line)], self.caller) if line in lines else self

    def stack(self) -> Iterator[Source]:
        source: Source | None = self
        while source is not None:
            yield source
            source = source.caller

    def __str__(self) -> str:
        return position(self.file, self.line)


class _Unhashed:
    """Carries a code object into a cache without hashing it, which takes as long as reading it."""

    def __init__(self, code: CodeType) -> None:
        self.code = code

    def __hash__(self) -> int:
        return id(self.code)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashed) and other.code is self.code


@functools.lru_cache(maxsize=1024)
def _line_table(holder: _Unhashed) -> tuple[list[int], list[int | None]]:
    ranges = list(holder.code.co_lines())
    return [start for start, _, _ in ranges], [line for _, _, line in ranges]


def short_path(file: str) -> str:
    """Relative to the working directory, if it lies below that."""
    return file.removeprefix(os.getcwd() + os.sep)


def position(file: str, line: int) -> str:
    return f"{short_path(file)}:{line}"


class KernelError(Exception):
    """Something wrong in the user's kernel or its arguments: what it is, where, and how to fix it."""

    def __init__(
        self,
        code: str,
        message: str,
        fix: str = "",
        source: Source | None = None,
        place: tuple[str, int] | None = None,
    ) -> None:
        super().__init__(code, message, fix)
        self.code = code
        self.message = message
        self.fix = fix
        self.source = source
        self.place = place  # A file and line, for errors that arise where no code is running.

    @property
    def location(self) -> tuple[str, int] | None:
        return (self.source.file, self.source.line) if self.source else self.place

    def __str__(self) -> str:
        lines = [f"error[{self.code}]: {self.message}"]
        if location := self.location:
            lines[0] = f"{position(*location)}: {lines[0]}"
            if text := linecache.getline(*location).strip():
                lines.append(f"    {text}")
        if self.source and self.source.caller:
            lines += [f"  called from {caller}" for caller in self.source.caller.stack()]
        if self.fix:
            lines.append(f"  fix: {self.fix}")
        return "\n".join(lines)


class OutOfBoundsError(KernelError, IndexError):
    """An access that leaves its tensor."""


class KernelTypeError(KernelError, TypeError):
    """A value of the wrong type, or a keyword that the function does not take."""


class UnknownNameError(KernelError, AttributeError):
    """A name that the NKI API does not have."""


class UnknownModuleError(KernelError, ModuleNotFoundError):
    """A module of AWS's SDK that we do not provide."""


class InternalError(Exception):
    """A fault of this tool, not of the user's kernel."""
