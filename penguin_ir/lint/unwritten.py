"""Reads of memory that nothing has written, and outputs that are left partly unwritten."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from penguin_ir import dtypes
from penguin_ir import instructions as ir
from penguin_ir.dtypes import Array
from penguin_ir.instructions import Instruction
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.garbage import Fate, fate
from penguin_ir.lint.history import History, Unrolled, element_name
from penguin_ir.lint.touches import QUADRANT, SCALE_ROWS, Touch
from penguin_ir.targets import TRN3

_WITNESSES = 3


def check(kernel: Unrolled) -> Iterator[Finding]:
    if kernel.timeline.most_trips:
        return  # The iterations that were left out may write anything.
    seen = set()
    for history in kernel.histories.values():
        if history.starts_written:
            continue
        if any(touch.is_write and not touch.is_certain for touch in history.touches):
            yield from _left_to_chance(kernel, history)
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


def _left_to_chance(kernel: Unrolled, history: History) -> Iterator[Finding]:
    """Reads of what only values decide to write, where those writes are too few to be meant to cover it."""
    last, name = history.previous(history.is_write), history.tensor.name
    is_sure = history.previous(history.is_write & history.where(lambda touch: touch.is_certain)) >= 0
    is_doubtful = ~is_sure & (last >= 0) & history.where(lambda touch: touch.is_certain and not touch.is_write)
    for event in history.firsts(is_doubtful):
        writes = np.flatnonzero(history.is_write[:event] & (history.place[:event] == history.place[event]))
        touches, reader = [history.touch_of(write) for write in writes.tolist()], history.touch_of(event)
        writer, op = touches[-1].site.statement, reader.site.statement
        if any(map(_is_in_device_loop, touches)):
            continue
        if touches[0].is_located:
            is_choosy = isinstance(writer, ir.TensorCopyPredicated) or hasattr(writer, "oob_mode")
            if touches[1:] or not is_choosy or not fate(kernel, history, event, history.byte(event)).output:
                continue
            problem = f"{history.element(event)} is written {place_of(writer, op)} only for some values"
        else:
            same_run = is_doubtful & (history.touch == history.touch[event]) & (history.time == history.time[event])
            needed = int(history.cells.sizes()[history.place[same_run] % len(history.cells.bytes)].sum())
            if (given := sum(_most_bytes(touch) for touch in touches)) >= needed:
                continue
            problem = f"run-time indices write at most {given:,} of the {needed:,} bytes of `{name}` that are used"
        is_output = reader.role == "result"
        code, fix = "unwritten-output" if is_output else "unwritten-read", f"fill `{name}` first"
        yield finding(False, code, writer if is_output else op, f"{problem}, and nothing writes the rest", fix, name)


def _is_in_device_loop(touch: Touch) -> bool:
    """The timeline follows only two iterations of those, and gives them no variable unless they have one."""
    return any(
        not var.name or len(range(var.low, var.high + 1, var.step)) > len(values)
        for var, values, *_ in touch.site.levels
    )


def _most_bytes(touch: Touch) -> int:
    op = touch.site.statement
    assert isinstance(op, Instruction)
    return sum(access.size * access.dtype.itemsize for access in op.written() if access.tensor is touch.access.tensor)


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
    is_whole = bool(is_blank[own & (history.time == history.time[event])].all())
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
