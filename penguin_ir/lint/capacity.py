"""Whether the tiles fit in SBUF and PSUM, and whether those with addresses of their own keep apart."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.analysis.liveness import Lives, Peak, Usage, liveness
from penguin_ir.enums import Dialect, Memory
from penguin_ir.lint.findings import Finding, finding, place_of
from penguin_ir.lint.garbage import adds_to_destination
from penguin_ir.lint.history import History, Unrolled, element_name
from penguin_ir.lint.precedence import Precedence
from penguin_ir.targets import PARTITIONS
from penguin_ir.tensor import Tensor

_MOST_TRIES = 20  # For each pair of tensors whose tiles share an address while both seem live.
_MOST_WITNESSES = 8


def check(kernel: Unrolled) -> Iterator[Finding]:
    found = liveness(kernel.function)
    is_placed = not any(directive.name == "force_auto_alloc" for directive in kernel.function.directives)
    for usage in (found.sbuf, found.psum):
        beyond = list(_beyond_the_end(kernel, usage)) if is_placed else []
        yield from beyond or _overflow(kernel, usage)
        if is_placed:
            yield from _overlaps(kernel, [own for own in usage.lives if own.address is not None])


def _physical(kernel: Unrolled, usage: Usage) -> tuple[int, str]:
    """What the chip has, the compiler's share included, and in what unit."""
    if usage.memory is Memory.psum:
        return usage.capacity, "banks"
    return kernel.function.target.sbuf_partition_bytes, "bytes a partition"


def _overflow(kernel: Unrolled, usage: Usage) -> Iterator[Finding]:
    (physical, unit), memory, target = _physical(kernel, usage), usage.memory.name, kernel.function.target.name

    def report(is_certain: bool, peak: Peak, problem: str, fix: str) -> Finding:
        assert peak.statement is not None
        largest = ", ".join(f"`{holder.tensor.name}` {holder.amount:,}" for holder in peak.holders[:3])
        when, limit = describe_iteration(peak.point), f"{target} has {usage.capacity:,} to use"
        message = f"{problem} {peak.amount:,} {unit} of {memory.upper()} ({largest}){when}; {limit}"
        return finding(is_certain, f"{memory}-capacity", peak.statement, message, fix)

    if usage.operands.amount > usage.capacity:
        is_certain = usage.operands.amount > physical
        yield report(is_certain, usage.operands, "this instruction alone needs", "split it into smaller tiles")
    elif usage.peak.amount > usage.capacity:
        fix = "use smaller tiles, or keep fewer live; otherwise the compiler must reorder or spill"
        yield report(False, usage.peak, "by an estimate, the tiles that are live here take", fix)


def _beyond_the_end(kernel: Unrolled, usage: Usage) -> Iterator[Finding]:
    """Addresses are usually handed out in turn, so only the first tensor past the end is named."""
    (physical, unit), code = _physical(kernel, usage), f"{usage.memory.name}-capacity"
    ends: dict[Tensor, int] = {}
    for own in usage.lives:
        if own.partition is not None:
            tensor, ends[own.tensor] = own.tensor, int(usage.extents(own)[1].max())
            if (last := int(own.partition.max()) + tensor.shape[tensor.par_dim] - 1) >= PARTITIONS:
                problem = f"`{tensor.name}` is placed up to partition {last}, and the chip has {PARTITIONS}"
                yield finding(True, code, kernel.origin(tensor), problem, "place it at a lower partition", tensor.name)
    is_certain = max(ends.values(), default=0) > physical
    if beyond := [tensor for tensor, end in ends.items() if end > (physical if is_certain else usage.capacity)]:
        first = min(beyond, key=ends.__getitem__)
        problem = (
            f"`{first.name}` is placed so that it ends after {ends[first]:,} {unit}, and "
            f"{kernel.function.target.name} has {usage.capacity:,} to use"
            + f"; {len(beyond) - 1} more lie further out, up to {max(ends.values()):,}"
            * (len(beyond) > 1)
        )
        yield finding(is_certain, code, kernel.origin(first), problem, "place it lower, or make the tiles smaller")


class _Tile(NamedTuple):
    """One life of a placed tile."""

    history: History
    block: int
    first: int
    partition: int
    address: int

    def events_at(self, partition: int, address: int) -> tuple[int, range]:
        tensor = self.history.tensor
        row = self.block * tensor.shape[tensor.par_dim] + partition - self.partition
        byte = row * tensor.tile_bytes + address - self.address
        return byte, self.history.events_at(byte, self.first) or range(0)

    def landmarks(self) -> Iterator[tuple[int, int]]:
        """The partition and address at which some of its cells begin."""
        tensor, starts = self.history.tensor, self.history.cells.bytes
        rows, columns = np.divmod(starts, tensor.tile_bytes)
        blocks, partitions = np.divmod(rows, tensor.shape[tensor.par_dim])
        own = blocks == self.block
        return zip((partitions[own] + self.partition).tolist(), (columns[own] + self.address).tolist(), strict=True)


def _overlaps(kernel: Unrolled, placed: list[Lives]) -> Iterator[Finding]:
    """Lives say which tiles may clash. Their histories then say whether a value is really lost."""
    placed = [own for own in placed if own.tensor in kernel.histories]
    if not placed:
        return
    parts = []
    for at, own in enumerate(placed):
        assert own.partition is not None and own.address is not None
        ends = own.partition + own.tensor.shape[own.tensor.par_dim], own.address + own.tensor.tile_bytes
        parts.append(
            np.stack(np.broadcast_arrays(at, own.block, own.first, own.partition, own.address, own.last, *ends))
        )
    table = np.concatenate(parts, axis=1)
    owner, _, first, top, low, last, bottom, high = table = table[:, table[2].argsort(kind="stable")]
    tries: Counter[tuple[int, int]] = Counter()
    # Beta 1's guide forbids every clash. AWS's `nki` kernels leave some for the scheduler to sort out.
    order = Precedence(kernel) if kernel.function.dialect is Dialect.nki else None
    for one in range(len(first)):
        later = slice(one + 1, np.searchsorted(first, last[one], "right"))
        meets = (top[later] < bottom[one]) & (top[one] < bottom[later]) & (low[later] < high[one])
        for other in (np.flatnonzero(meets & (low[one] < high[later])) + one + 1).tolist():
            pair = int(owner[one]), int(owner[other])
            tries[pair] += 1
            if tries[pair] > _MOST_TRIES:
                continue
            tiles = [_Tile(kernel.histories[placed[owner[at]].tensor], *table[1:5, at].tolist()) for at in (one, other)]
            partitions = range(top[[one, other]].max(), bottom[[one, other]].min())
            if found := _clash(tiles, partitions, range(low[[one, other]].max(), high[[one, other]].min()), order):
                tries[pair] += _MOST_TRIES * (found.severity == "error")  # A warning must not hide an error.
                yield found


def _clash(tiles: list[_Tile], partitions: range, addresses: range, order: Precedence | None) -> Finding | None:
    landmarks = (mark for tile in tiles for mark in tile.landmarks() if mark[0] in partitions and mark[1] in addresses)
    for partition, address in [(partitions[0], addresses[0]), *itertools.islice(landmarks, _MOST_WITNESSES)]:
        for victim, culprit in (tiles, tiles[::-1]):
            byte, events = victim.events_at(partition, address)
            other_byte, others = culprit.events_at(partition, address)
            if found := _lost_value(victim.history, events, culprit.history, others):
                (read, write), one, other = found, victim.history, culprit.history
                op, lost = other.statement(write), element_name(one.tensor, byte)
                is_forced = order is None or order.waits_for(int(one.time[read]), int(other.time[write]))
                unless = "" if is_forced else ", unless the compiler reorders the two"
                return finding(
                    is_forced and one.touch_of(read).is_certain and other.touch_of(write).is_certain,
                    "placement-overlap",
                    op,
                    f"{element_name(other.tensor, other_byte)} has the same address as {lost} (partition {partition}, "
                    f"byte {address:,} of {one.tensor.memory.name.upper()}){other.when(write)}, and overwrites it "
                    f"before it is used {place_of(one.statement(read), op)}{unless}",
                    "give them different addresses, or rotate over more physical tiles",
                    f"{one.tensor.name} {other.tensor.name}",
                )
    return None


def _lost_value(victim: History, events: range, culprit: History, others: range) -> tuple[int, int] | None:
    """A use of a value, and another tile's write between that and the write that gave the value."""
    writes = [event for event in others if culprit.is_write[event]]
    times, written = culprit.time[writes], None
    for event in events if writes else ():
        touch = victim.touch_of(event)
        is_use = not touch.is_write or adds_to_destination(touch, victim.time[event])
        if is_use and written is not None:
            at = int(np.searchsorted(times, written, "right"))
            if at < len(writes) and times[at] < victim.time[event]:
                return event, writes[at]
        if touch.is_write:
            written = victim.time[event]
    return None
