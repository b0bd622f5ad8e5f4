"""What a rule reports, and which reports a user gets to see."""

from __future__ import annotations

import functools
import itertools
import linecache
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from penguin_ir.diagnostics import KernelError
from penguin_ir.function import Statement

Severity = Literal["error", "warning"]

_IGNORE = re.compile(r"#\s*nki-roundtrip:\s*ignore(?:\s*\[([^]]*)\]|(?=\s|$)(?!\s*\[))")


@dataclass(frozen=True, eq=False)
class Finding:
    """An error is certain, by AWS's documents, to fail or to be undefined. A warning may be harmless."""

    severity: Severity
    diagnostic: KernelError
    statement: Statement | None = None
    subject: str = ""  # What tells two findings of one code on one line apart.

    @property
    def code(self) -> str:
        return self.diagnostic.code

    @property
    def message(self) -> str:
        return self.diagnostic.message

    @property
    def fix(self) -> str:
        return self.diagnostic.fix

    @property
    def location(self) -> tuple[str, int] | None:
        return self.diagnostic.location

    @property
    def calls(self) -> tuple[tuple[str, int], ...]:
        """The file and line of each call that led to the location, innermost first."""
        source = self.diagnostic.source
        return tuple((call.file, call.line) for call in source.stack())[1:] if source else ()

    def __str__(self) -> str:
        return str(self.diagnostic).replace(f"error[{self.code}]", f"{self.severity}[{self.code}]", 1)

    def __repr__(self) -> str:
        return f"<{str(self).splitlines()[0]}>"


def finding(is_certain: bool, code: str, statement: Statement, message: str, fix: str, subject: str = "") -> Finding:
    diagnostic = KernelError(code, message, fix, statement.source)
    return Finding("error" if is_certain else "warning", diagnostic, statement, subject)


def place_of(statement: Statement, beside: Statement) -> str:
    """Where a second statement is, as a message about `beside` says it."""
    source, here = statement.source, beside.source
    if source is None or here is None or source.file != here.file:
        return f"at {source}"
    return "on this line" if source.line == here.line else f"on line {source.line}"


def reported(findings: Iterable[Finding]) -> list[Finding]:
    """Those that no comment silences, each once, in the order of their lines."""
    distinct: dict[object, Finding] = {}
    for found in sorted(findings, key=lambda found: found.severity != "error"):
        key = found.code, found.location, found.calls, found.subject
        if key not in distinct and not _is_silenced(found):
            distinct[key] = found
    return sorted(distinct.values(), key=lambda found: (found.location or ("", 0), found.code, found.calls))


def _is_silenced(found: Finding) -> bool:
    for file, lines in _lines(found.diagnostic):
        comments = _ignored_codes(tuple(linecache.getlines(file)))
        if any(line in comments and (not comments[line] or found.code in comments[line]) for line in lines):
            return True
    return False


def _lines(diagnostic: KernelError) -> Iterator[tuple[str, range]]:
    """The lines of the call at fault, and of each call that led to it."""
    if diagnostic.source is None and diagnostic.place:
        yield diagnostic.place[0], range(diagnostic.place[1], diagnostic.place[1] + 1)
    for source in diagnostic.source.stack() if diagnostic.source else ():
        _, last, _, _ = next(itertools.islice(source.code.co_positions(), max(0, source.offset // 2), None))
        is_header = linecache.getline(source.file, source.line).lstrip().startswith(("for ", "while ", "if ", "with "))
        yield source.file, range(source.line, (source.line if is_header else max(source.line, last or 0)) + 1)


@functools.lru_cache(maxsize=64)
def _ignored_codes(text: tuple[str, ...]) -> dict[int, set[str]]:
    """For each line with a silencing comment, the codes that it names. No codes means all."""
    if not any(map(_IGNORE.search, text)):
        return {}
    comments = (token for token in tokenize.generate_tokens(iter(text).__next__) if token.type == tokenize.COMMENT)
    matches = ((token.start[0], _IGNORE.search(token.string)) for token in comments)
    return {line: set((match[1] or "").replace(",", " ").split()) for line, match in matches if match}
