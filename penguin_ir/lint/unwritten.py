"""Reads of memory that nothing has written, and outputs that are left partly unwritten."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import dtypes
from penguin_ir.dtypes import Array
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.lint.garbage import Fate, fate
from penguin_ir.lint.history import History, Unrolled, element_name
from penguin_ir.lint.touches import SCALE_ROWS, Touch
from penguin_ir.targets import QUADRANT, TRN3

_WITNESSES = 3


def check(kernel: Unrolled) -> Iterator[Finding]:
    if kernel.timeline.most_trips:
        return  # The iterations that were left out may write anything.
    seen = set()
    for history in kernel.histories.values():
        if history.starts_written:
            continue
        is_blank = (history.previous(history.is_write) < 0) & history.where(_needs_a_value)
        if not is_blank.any():
            continue
        is_blank &= ~_races_with_a_write(kernel, history)
        for event in history.firsts(is_blank):
            touch = history.touch_of(event)
            source = touch.site.statement.source
            key = source and tuple(map(str, source.stack())), history.tensor.name
            if touch.role == "result" and touch.is_located:
                yield _output(kernel, history, event)
            elif source and key not in seen and (found := _read(kernel, history, event, is_blank)):
                seen.add(key)
                yield found


def _needs_a_value(touch: Touch) -> bool:
    op = touch.site.statement
    return not touch.is_write or (isinstance(op, Instruction) and op.combiner is not None and not op.starts_afresh)


def _races_with_a_write(kernel: Unrolled, history: History) -> Array:
    """Another program may get there first, which is the business of the rule on races."""
    barriers, time, write = kernel.barriers, history.time, history.following(history.is_write)
    is_other = (write >= 0) & (barriers.program(time[write]) != barriers.program(time))
    return np.asarray(is_other & (barriers.epoch(time[write]) == barriers.epoch(time)))


def _is_between_scales(kernel: Unrolled, history: History, event: int) -> bool:
    """MX scales fill only the first rows of each quadrant, and kernels copy the gaps along with them."""
    tensor = history.tensor
    row = np.unravel_index(history.byte(event) // tensor.dtype.itemsize, tensor.shape)[tensor.par_dim]
    is_scale = kernel.function.target is TRN3 and tensor.dtype in (dtypes.uint8, dtypes.float8_e8m0fnu)
    return bool(is_scale and row % QUADRANT >= SCALE_ROWS)


def _output(kernel: Unrolled, history: History, event: int) -> Finding:
    name = history.tensor.name
    stores = [touch.site.statement for touch in history.touches if touch.is_write]
    return finding(
        not _is_between_scales(kernel, history, event),
        "unwritten-output",
        stores[-1] if stores else kernel.origin(history.tensor),
        f"`{name}` of shape {history.tensor.shape} is returned, and nothing writes {history.element(event)}",
        f"store to all of `{name}`: check the loop bounds, the masks and the last partial tile",
        name,
    )


def _read(kernel: Unrolled, history: History, event: int, is_blank: Array) -> Finding | None:
    touch, name = history.touch_of(event), history.tensor.name
    own = history.touch == history.touch[event]
    is_whole = bool(is_blank[history.run_of(event)].all())
    byte, (output, is_discarded) = history.byte(event), Fate()
    if touch.is_certain and not touch.is_write:
        event, byte, (output, is_discarded) = _witness(kernel, history, event, np.flatnonzero(own & is_blank))
    if not is_whole and (is_discarded or not touch.is_certain):
        return None
    op = touch.site.statement
    action = f"{op.mnemonic if isinstance(op, Instruction) else 'this loop'} {'adds to' if touch.is_write else 'reads'}"
    what = element_name(history.tensor, byte) if touch.is_located else f"`{name}`"
    is_used = (touch.is_certain and touch.role == "index") or (touch.is_write and history.tensor in kernel.outputs)
    return finding(
        (bool(output) or (is_used and is_whole)) and not _is_between_scales(kernel, history, event),
        "unwritten-read",
        op,
        f"{action} {what}, which nothing has written{history.when(event)}"
        + (f"; the value reaches the output {output}" if output else ""),
        f"write that part of `{name}` first, or read only the part that is written",
        name,
    )


def _witness(kernel: Unrolled, history: History, first: int, events: Array) -> tuple[int, int, Fate]:
    """Of a sample of these reads, one whose value reaches an output; or else the first, and whether none matters."""
    sample = dict.fromkeys([first, *events[np.linspace(len(events) - 1, 0, _WITNESSES, dtype=int)].tolist()])
    is_discarded = True
    for event in sample:
        for byte in history.cells.corners(history.cell(event)):
            if (found := fate(kernel, history, event, byte)).output:
                return event, byte, found
            is_discarded &= found.is_discarded
    return first, history.byte(first), Fate(is_discarded=is_discarded)
