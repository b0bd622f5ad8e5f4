"""Moves a kernel from one generation of NKI to the other.

The passes give a draft, which is printed and traced. So a ported function has only what the other dialect's own
front end accepts, and makes the round trip like any other.
"""

from __future__ import annotations

from nki_roundtrip.launch import hand_on_callbacks
from nki_roundtrip.roundtrip import from_source
from nki_roundtrip.tracing.loop_names import name_loops
from penguin_ir import Dialect, Function, KernelError, Source, walk
from penguin_ir.passes.port import draft_for_beta1, draft_for_nki
from printer.drafts import Draft, print_draft

__all__ = ["port"]


def port(function: Function, dialect: Dialect) -> Function:
    """The function in the other dialect. Raises `KernelError`, with the code `cannot-port`, if it has no form there."""
    draft = print_draft((draft_for_nki if dialect is Dialect.nki else draft_for_beta1)(function))
    try:
        ported = from_source(draft.text)
    except KernelError as error:
        problem = f"in the {dialect.name} dialect, {error.message}"
        raise KernelError("cannot-port", problem, error.fix, _origin(draft, error.source)) from None
    if dialect is Dialect.nki:
        name_loops(ported.body, all_repeat=True)
    for statement in walk(ported.body):
        statement.source = _origin(draft, statement.source)
    hand_on_callbacks(function, ported)
    return ported


def _origin(draft: Draft, source: Source | None) -> Source | None:
    """A statement may take several lines, of which the first is listed."""
    lines = range(source.line, 0, -1) if source else ()
    return next((draft.sources[line] for line in lines if line in draft.sources), None)
