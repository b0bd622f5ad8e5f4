"""`nki-roundtrip cost`."""

from __future__ import annotations

import json
import linecache
import os
from collections.abc import Iterator, Sequence

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import one_launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from nki_roundtrip.tracing.cores import as_written
from penguin_ir.cost.report import Cost, Record
from printer.dumps.wording import one_line

_UNITS = {"sbuf": "bytes of a partition", "psum": "banks"}
_MOST_TILES = 8
_CODE_WIDTH = 44


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@options.launch_option
@click.option("--top", type=click.IntRange(min=1), help="List only this many lines and loops, the costliest first.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON.")
def cost(target: Selector, flags: Flags, number: int | None, top: int | None, as_json: bool) -> None:
    """Estimate a kernel's cycles on each engine, its DMA bytes, and its use of SBUF and PSUM."""
    with as_written():
        record = Cost(one_launch(target, flags, number).function).record()
    for key in ("lines", "loops") if top else ():
        record[key] = sorted(record[key], key=lambda row: -max(row["microseconds"].values()))[:top]
    if as_json:
        click.echo(json.dumps(record, indent=2))
    else:
        click.echo("\n".join(map(one_line, _report(record, is_in_order=not top))).encode())


def _report(record: Record, is_in_order: bool) -> Iterator[str]:
    total = record["total"]
    yield f"{record['name']} on {record['target']}: {total['instructions']:,} instructions once unrolled"
    yield from _engines(total)
    if total["unpriced"]:
        counts = ", ".join(f"{count:,} {name}" for name, count in total["unpriced"].items())
        yield from ("", f"Left out of the cycles, as AWS publishes no formula: {counts}")
    lines = [(_place(row), _code(row), row) for row in record["lines"]]
    yield from _rows(total, "line", "code", lines)
    loops = [
        ("  " * row["depth"] * is_in_order + _place(row), f"{row['variable'] or 'device'}: {row['iterations']:,}", row)
        for row in record["loops"]
    ]
    yield from _rows(total, "loop", "iterations", loops)
    for memory in _UNITS:
        yield from _memory(memory, total[memory], record["capacity"][memory])
    yield from ("", *record["notes"])


def _engines(total: Record) -> Iterator[str]:
    work = {name: f"{cycles:,} cycles" for name, cycles in total["cycles"].items()}
    work["dma"] = f"{total['dma_bytes']:,} bytes "
    rows = [
        [name, work[name], f"{time:,.2f} us", "busiest" * (name == total["busiest"])]
        for name, time in total["microseconds"].items()
    ]
    yield from ("", *(f"  {line}" for line in _table(rows, "<>><")))


def _rows(total: Record, first: str, last: str, rows: list[tuple[str, str, Record]]) -> Iterator[str]:
    """A column that is empty throughout is left out."""

    def figures(row: Record) -> dict[str, int]:
        return {
            "instructions": row["instructions"],
            **row["cycles"],
            "DMA bytes": row["dma_bytes"],
            "no formula": sum(row["unpriced"].values()),
            "SBUF": row["sbuf"]["peak"],
            "PSUM": row["psum"]["peak"],
        }

    columns = [name for name, figure in figures(total).items() if figure]
    cells = [[first, *columns, "busiest", last]]
    for place, text, row in rows:
        own = figures(row)
        cells.append([place, *(f"{own[name]:,}" if own[name] else "" for name in columns), row["busiest"] or "", text])
    if rows:
        yield from ("", *_table(cells, "<" + ">" * len(columns) + "<<"))


def _memory(memory: str, peak: Record, capacity: int) -> Iterator[str]:
    if not peak["peak"]:
        return
    when = "".join(f", {name} = {value}" for name, value in peak["iteration"].items())
    yield ""
    yield f"{memory.upper()} peaks at {peak['peak']:,} of {capacity:,} {_UNITS[memory]}, at {_place(peak)}{when}"
    tiles, others = peak["tiles"][:_MOST_TILES], peak["tiles"][_MOST_TILES:]
    rows = [[f"{t['amount']:,}", t["name"] + f" ({t['count']:,} tiles)" * (t["count"] > 1), _place(t)] for t in tiles]
    rows += [[f"{sum(tile['amount'] for tile in others):,}", f"{len(others)} more", ""]] * bool(others)
    yield from (f"  {line}" for line in _table(rows, "><<"))


def _table(rows: Sequence[Sequence[str]], alignments: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignments, widths, strict=True)
        yield "  ".join(f"{cell:{alignment}{width}}" for cell, alignment, width in cells).rstrip()


def _place(row: Record) -> str:
    return f"{os.path.basename(row['file'])}:{row['line']}" if row["file"] else "?"


def _code(row: Record) -> str:
    text = linecache.getline(row["file"] or "", row["line"] or 0).strip()
    return text if len(text) <= _CODE_WIDTH else text[: _CODE_WIDTH - 3] + "..."
