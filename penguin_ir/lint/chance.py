"""Reads of memory that only values decide to write, where those writes cannot be meant to cover all of it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.garbage import fate
from penguin_ir.lint.history import History, Unrolled
from penguin_ir.lint.touches import Touch


def check(kernel: Unrolled) -> Iterator[Finding]:
    for history in () if kernel.timeline.most_trips else kernel.histories.values():
        unsure = [touch for touch in history.touches if touch.is_write and not touch.is_certain]
        if history.starts_written or not unsure or any(map(_is_in_device_loop, unsure)):
            continue
        last, name = history.previous(history.is_write), history.tensor.name
        is_sure = history.previous(history.is_write & history.where(lambda touch: touch.is_certain)) >= 0
        is_doubtful = ~is_sure & (last >= 0) & history.where(lambda touch: touch.is_certain and not touch.is_write)
        for event in history.firsts(is_doubtful):
            writer, reader = history.touch_of(last[event]), history.touch_of(event)
            if writer.is_located:
                problem = _one_choosy_write(kernel, history, event, last)
            else:
                problem = _too_few_bytes(history, is_doubtful & history.run_of(event))
            if problem:
                code, at = ("unwritten-output", writer) if reader.role == "result" else ("unwritten-read", reader)
                message = f"{problem}, and nothing writes the rest"
                yield finding(False, code, at.site.statement, message, f"fill `{name}` first", name)


def _is_in_device_loop(touch: Touch) -> bool:
    """One of which the timeline follows only two iterations. It makes up a variable for one that has none."""
    return any(not var.name or var.high not in values for var, values, *_ in touch.site.levels)


def _one_choosy_write(kernel: Unrolled, history: History, event: int, last: Array) -> str:
    """Two predicated writes may well complement each other."""
    writer = history.statement(last[event])
    is_choosy = isinstance(writer, ir.TensorCopyPredicated) or hasattr(writer, "oob_mode")
    if not is_choosy or last[last[event]] >= 0 or not fate(kernel, history, event, history.byte(event)).output:
        return ""
    return f"{history.element(event)} is written {place_of(writer, history.statement(event))} only for some values"


def _too_few_bytes(history: History, reads: Array) -> str:
    places = history.place[reads]
    needed = int(history.cells.sizes()[places % len(history.cells.bytes)].sum())
    is_earlier = history.is_shared | (history.time < history.time[reads][0])
    writes = history.is_write & np.isin(history.place, places) & is_earlier
    touches, _ = np.unique(np.stack([history.touch[writes], history.time[writes]]), axis=1)
    given = sum(_most_bytes(history.touches[at]) * int(runs) for at, runs in enumerate(np.bincount(touches)) if runs)
    if given >= needed:
        return ""
    return f"run-time indices write at most {given:,} of the {needed:,} bytes of `{history.tensor.name}` that are used"


def _most_bytes(touch: Touch) -> int:
    op = touch.site.statement
    assert isinstance(op, Instruction)
    return sum(access.size * access.dtype.itemsize for access in op.written() if access.tensor is touch.access.tensor)
