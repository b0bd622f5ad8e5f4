"""Runs a printed module, compiling a long `nki` kernel a piece at a time.

CPython takes 7 KB for each line that it compiles at once, and twice as long once that outgrows the cache.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

PIECE_LINES = 500
_DECORATOR = "@nki.jit\n"
_STATEMENT = re.compile(r"    (?!else\b|elif\b)\w")
_LAST_RETURN = re.compile(r"\n    return (?=.*\s*\Z)")


def run_module(lines: list[str], file: str, namespace: dict[str, Any]) -> None:
    if body := _long_body(lines):
        with contextlib.suppress(SyntaxError):  # Text that the printer did not write may not come apart.
            pieces = list(_pieces(lines, body, file))
            namespace["__in_pieces__"] = lambda jit: lambda outline: jit(_joined(outline, pieces))
            decorator, header = "@__in_pieces__(nki.jit)\n", lines[body.start - 1]
            lines = [*lines[: body.start - 2], decorator, header, "    pass", "\n" * len(body), *lines[body.stop :]]
    exec(compile("".join(lines), file, "exec", dont_inherit=True), namespace)


def _long_body(lines: list[str]) -> range | None:
    if "import nki\n" not in lines or _DECORATOR not in lines:
        return None
    start = lines.index(_DECORATOR) + 2
    stop = next((at for at in range(start, len(lines)) if not lines[at][0].isspace()), len(lines))
    is_long = stop - start > PIECE_LINES and re.fullmatch(r"def .*\):\n", lines[start - 1])
    return range(start, stop) if is_long else None


def _pieces(lines: list[str], body: range, file: str) -> Iterator[CodeType]:
    start, name = body.start, lines[body.start - 1][4:].partition("(")[0]
    while start < body.stop:
        cuts = (at for at in range(start + PIECE_LINES, body.stop) if _STATEMENT.match(lines[at]))
        stop = next(cuts, body.stop)
        text = "".join(["if True:\n", *lines[start:stop]])
        if stop == body.stop:
            text = _LAST_RETURN.sub("\n    __result__ = ", text)
        yield _moved(compile(text, file, "exec", dont_inherit=True), start - 1).replace(co_name=name)
        start = stop


def _moved(code: CodeType, lines: int) -> CodeType:
    constants = tuple(_moved(value, lines) if type(value) is CodeType else value for value in code.co_consts)
    return code.replace(co_firstlineno=code.co_firstlineno + lines, co_consts=constants)


def _joined(outline: Callable[..., Any], pieces: list[CodeType]) -> Callable[..., Any]:
    """A function with the outline's signature, which runs the pieces in one scope."""

    @functools.wraps(outline)
    def kernel(*args: Any, **kwargs: Any) -> Any:
        arguments = inspect.signature(outline).bind(*args, **kwargs)
        arguments.apply_defaults()
        scope = outline.__globals__ | arguments.arguments
        for piece in pieces:
            exec(piece, scope)
        return scope.get("__result__")

    return kernel
