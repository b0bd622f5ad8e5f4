"""The dump formats by name. They need every analysis, so only those who ask for a dump import this."""

from __future__ import annotations

from penguin_ir import Function, KernelError
from printer.dumps.dot import to_dot
from printer.dumps.graph import Graph
from printer.dumps.page import to_html
from printer.dumps.record import to_json
from printer.dumps.text import to_text

FORMATS = {"text": to_text, "json": to_json, "dot": to_dot, "html": to_html}


def dump(function: Function, format: str, focus: str | None) -> str:
    if format not in FORMATS:
        raise KernelError("invalid-argument", f"there is no dump format {format!r}", f"use one of {', '.join(FORMATS)}")
    return FORMATS[format](Graph(function, focus))
