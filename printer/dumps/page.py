"""One offline HTML file: the JSON dump, the code that it points into, and the viewer."""

from __future__ import annotations

import html
import json
import linecache
from pathlib import Path
from string import Template

from penguin_ir.diagnostics import position, short_path
from penguin_ir.lint import Finding, lint
from printer.dumps.charts import charts_of
from printer.dumps.graph import Graph, is_declaration
from printer.dumps.record import Record, record_of
from printer.dumps.wording import Wording

_SCRIPTS = ("code.js", "graph.js", "charts.js", "panels.js", "page.js")
_LONGEST_LINE = 2000  # A constant's line can be megabytes long.


def to_html(graph: Graph) -> str:
    wording = Wording(graph)
    record = record_of(graph)
    for statement, entry in zip(graph.statements, record["statements"], strict=True):
        entry.pop("fields", None)
        if not is_declaration(statement):
            entry.update(title=wording.title(statement), subject=wording.subject(statement))
    # Outermost calls first, so that the kernel's own file leads.
    files = dict.fromkeys(at.file for s in graph.statements if s.source for at in [*s.source.stack()][::-1])
    record["files"] = [{"name": short_path(file), "lines": _cut(linecache.getlines(file))} for file in files]
    record["printed"] = _cut(graph.listing.text.removesuffix("\n").split("\n"))
    record["charts"] = charts_of(graph)
    record["findings"] = [_finding(graph, found) for found in lint(graph.function)]
    return Template(_asset("page.html")).substitute(
        title=html.escape(wording.heading()),
        style=_asset("page.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        # With no "<" in it, nothing in the data can end its element.
        data=json.dumps(record, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _finding(graph: Graph, found: Finding) -> Record:
    return {
        "id": graph.ids.get(found.statement) if found.statement else None,
        "severity": found.severity,
        "code": found.code,
        "message": found.message,
        "fix": found.fix,
        "place": position(*found.location) if found.location else "",
    }


def _cut(lines: list[str]) -> list[str]:
    return [line[:_LONGEST_LINE].rstrip("\r\n") + " …" * (len(line) > _LONGEST_LINE) for line in lines]


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
