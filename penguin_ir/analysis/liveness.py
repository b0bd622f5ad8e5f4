"""When each on-chip tile is live, and how full SBUF and PSUM get.

A tile is a tensor, or one block of a tensor with block dimensions, or one item of a list. It is live from its first
write to its last read, and begins a new life when it is allocated again or overwritten whole. SBUF is measured in
bytes of a partition and PSUM in banks. Only `Usage.operands` and `Usage.placed` are certain: the compiler may reorder,
spill, and stack tiles that have few partitions.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import instructions as ir
from penguin_ir.access import Access, row_major_strides
from penguin_ir.affine import ZERO, Expr, Var
from penguin_ir.analysis.placement import addresses
from penguin_ir.analysis.timeline import Site, Timeline
from penguin_ir.diagnostics import Source
from penguin_ir.dtypes import Array
from penguin_ir.enums import Memory
from penguin_ir.function import Alloc, Function, Statement
from penguin_ir.targets import PARTITIONS, PSUM_BANK_BYTES, PSUM_BANKS
from penguin_ir.tensor import Tensor


@dataclass(frozen=True, eq=False)
class Lives:
    """Every life of a tensor's tiles, with one element of each array for each life. Times are inclusive."""

    tensor: Tensor
    source: Source | None  # Where it is allocated.
    block: Array
    first: Array
    last: Array
    partition: Array | None  # The first, if the tensor is placed.
    address: Array | None  # The first byte; PSUM's banks follow one another.


class Holder(NamedTuple):
    tensor: Tensor
    source: Source | None
    tiles: int
    amount: int


class Peak(NamedTuple):
    amount: int = 0
    statement: Statement | None = None
    point: Mapping[Var, int] = {}  # The iteration.
    holders: tuple[Holder, ...] = ()  # The largest first.


class Usage:
    """One memory over time."""

    def __init__(self, memory: Memory, capacity: int, timeline: Timeline, lives: list[Lives]) -> None:
        self.memory = memory
        self.capacity = capacity
        self.timeline = timeline
        self.lives = lives
        self._unit = PSUM_BANK_BYTES if memory is Memory.psum else 1

    @functools.cached_property
    def profile(self) -> Array:
        """An estimate of the amount that is live at each time. Placed tiles that share an address count it once."""
        changes = np.zeros(self.timeline.length + 1, np.int64)
        free = ((own.first, own.last, self._amount(own.tensor)) for own in self.lives if own.address is None)
        for first, last, amount in itertools.chain(free, self._occupied()):
            np.add.at(changes, first, amount)
            np.add.at(changes, last + 1, -amount)
        return np.cumsum(changes[:-1])

    @functools.cached_property
    def peak(self) -> Peak:
        """An estimate of the most that is live at once."""
        return self.at(int(self.profile.argmax())) if self.lives else Peak()

    def peak_during(self, statements: Iterable[Statement]) -> Peak:
        """An estimate of the most that is live while any of these statements runs."""
        times = sorted(self._fullest[statement] for statement in statements if statement in self._fullest)
        return self.at(max(times, key=self.profile.__getitem__)) if times else Peak()

    @functools.cached_property
    def _fullest(self) -> dict[Statement, int]:
        """For each statement, the first of its runs during which the most is live."""
        sites = (site for site in self.timeline.sites if self.lives and not isinstance(site.statement, Alloc))
        return {s.statement: int(times[self.profile[times].argmax()]) for s in sites if (times := s.times()).size}

    @functools.cached_property
    def _periods(self) -> Array:
        """Every life's first and last time, and its place in `lives`."""
        columns = [np.stack([own.first, own.last, np.full_like(own.first, at)]) for at, own in enumerate(self.lives)]
        return np.concatenate([np.zeros((3, 0), np.int64), *columns], axis=1)

    def at(self, time: int) -> Peak:
        first, last, owners = self._periods
        found, counts = np.unique(owners[(first <= time) & (time <= last)], return_counts=True)
        live = zip((self.lives[at] for at in found), counts.tolist(), strict=True)
        holders = [Holder(own.tensor, own.source, tiles, tiles * self._amount(own.tensor)) for own, tiles in live]
        return self._peak(int(self.profile[time]), time, holders)

    @functools.cached_property
    def operands(self) -> Peak:
        """The most that one instruction is certain to need: its inputs together, or any one operand."""
        sources = {own.tensor: own.source for own in self.lives}
        best = Peak()
        for site in self.timeline.sites:
            op = site.statement
            if not isinstance(op, ir.Instruction) or op.mask.tile_axes():
                continue
            # A result can replace an input, and tiles of half the partitions can lie one above the other.
            wide = {a.tensor: a for a in op.read() if a.collapsed().partitions > PARTITIONS // 2}
            for group in (wide.values(), *([access] for access in op.accesses())):
                own = [a for a in group if a.tensor in sources and not a.indirect]
                holders = [Holder(a.tensor, sources[a.tensor], 1, -(-_touched(a) // self._unit)) for a in own]
                amount = -(-sum(map(_touched, own)) // self._unit)
                if amount > best.amount and (times := site.times()).size:
                    best = self._peak(amount, int(times[0]), holders)
        return best

    @functools.cached_property
    def placed(self) -> Peak:
        """Where the placed tile that reaches furthest ends, which is certain."""
        best = Peak()
        for own in self.lives:
            if own.address is not None and (ends := self.extents(own)[1]).max() > best.amount:
                holder = Holder(own.tensor, own.source, 1, self._amount(own.tensor))
                best = self._peak(int(ends.max()), int(own.first[ends.argmax()]), [holder])
        return best

    def _peak(self, amount: int, time: int, holders: list[Holder]) -> Peak:
        site = self.timeline.site_at(time)
        return Peak(amount, site.statement, site.point(time), tuple(sorted(holders, key=lambda h: -h.amount)))

    def _amount(self, tensor: Tensor) -> int:
        return -(-tensor.tile_bytes // self._unit)

    def extents(self, lives: Lives) -> tuple[Array, Array]:
        """Where each life of a placed tensor begins and ends, in this memory's unit."""
        assert lives.address is not None
        return lives.address // self._unit, -(-(lives.address + lives.tensor.tile_bytes) // self._unit)

    def _occupied(self) -> Iterator[tuple[Array, Array, int]]:
        """For each run of addresses that no placed tile divides: the periods when it is in use, and its length."""
        placed = [np.stack([own.first, own.last, *self.extents(own)]) for own in self.lives if own.address is not None]
        if not placed:
            return
        table = np.concatenate(placed, axis=1)
        first, last, low, high = table[:, table[0].argsort()]
        for start, stop in itertools.pairwise(np.union1d(low, high).tolist()):
            if (covering := np.flatnonzero((low <= start) & (start < high))).size:
                begins, ends = first[covering], np.maximum.accumulate(last[covering])
                gaps = begins[1:] > ends[:-1]
                yield begins[np.append(True, gaps)], ends[np.append(gaps, True)], stop - start


class Liveness(NamedTuple):
    timeline: Timeline
    sbuf: Usage
    psum: Usage


def liveness(function: Function) -> Liveness:
    timeline = Timeline(function)
    allocations = {s.statement.tensor: s for s in timeline.sites if isinstance(s.statement, Alloc)}
    uses: dict[Tensor, list[tuple[Site, Access]]] = defaultdict(list)
    for site in timeline.sites:
        for access in site.statement.accesses():
            if access.tensor.memory.on_chip:
                uses[access.tensor].append((site, access))
    found = (_lives(tensor, own, allocations.get(tensor), len(function.grid)) for tensor, own in uses.items())
    lives = [own for own in found if own.first.size]
    capacities = {Memory.sbuf: function.target.usable_sbuf_partition_bytes, Memory.psum: PSUM_BANKS}
    sbuf, psum = (
        Usage(memory, capacity, timeline, [own for own in lives if own.tensor.memory is memory])
        for memory, capacity in capacities.items()
    )
    return Liveness(timeline, sbuf, psum)


def _lives(tensor: Tensor, uses: list[tuple[Site, Access]], allocation: Site | None, grid_rank: int) -> Lives:
    depth = len(allocation.levels) if allocation else grid_rank
    count = math.prod(tensor.shape[: tensor.par_dim])
    events = [np.zeros((4, 0), np.int64)]
    for site, access in uses:
        times, births = site.times(), site.pick(site.starts(depth))
        renews = np.full(times.shape, _overwrites(site.statement, access))
        events += [np.stack([births, site.pick(block), times, renews]) for block in _blocks(site, access)]
    table = np.concatenate(events, axis=1)
    table = table[:, (table[1] >= 0) & (table[1] < count)]
    birth, block, time, renews = table[:, np.lexsort(table[2::-1])]
    begins = np.ones(time.shape, bool)
    begins[1:] = (birth[1:] != birth[:-1]) | (block[1:] != block[:-1]) | (renews[1:] > 0) & (time[1:] > time[:-1])
    first, last, block = time[begins], time[np.roll(begins, -1)], block[begins]
    partition, address = addresses(tensor, block, (allocation or uses[0][0]).point(first))
    return Lives(tensor, allocation.statement.source if allocation else None, block, first, last, partition, address)


def _blocks(site: Site, access: Access) -> Iterator[Any]:
    """For each block that the access spans, its number in every iteration."""
    tensor = access.tensor
    shape = tensor.shape[: tensor.par_dim]
    if not shape:
        yield 0
    elif any(dim < tensor.par_dim or access.dims[: len(shape)] != shape for dim, _ in access.indirect):
        yield from range(math.prod(shape))
    else:
        if access.dims[: len(shape)] == shape:
            number = sum(map(Expr.__mul__, access.index, row_major_strides(shape)), ZERO)
        else:
            number = access.flat_index() * access.dtype.itemsize // (tensor.nbytes // math.prod(shape))
        variables = site.variables()
        for offset, rest in _spread(number):
            yield rest.evaluate(variables) + offset


def _spread(number: Expr) -> Iterator[tuple[int, Expr]]:
    """Offsets and expressions free of tile axes, whose sums include every value that `number` takes over a tile."""
    moving = number.tile_terms()
    low, high = moving.bounds()
    step = math.gcd(*(coefficient for _, coefficient in moving.terms)) or 1
    return ((offset, number - moving) for offset in range(low, high + 1, step))


def _overwrites(statement: Statement, access: Access) -> bool:
    """Whether nothing that the tile held before can be read after."""
    if not isinstance(statement, ir.Instruction) or statement.writes_partly:
        return False
    tensor = access.tensor
    return (
        access.size * access.dtype.itemsize == tensor.tile_bytes * tensor.shape[tensor.par_dim]
        and statement.mask.decided() is True
        and not any(read.tensor is tensor or read.indirect for read in statement.read())
        and not access.indirect
    )


def _touched(access: Access) -> int:
    """The bytes of a partition that an operand certainly covers."""
    return min(access.collapsed().free_size * access.dtype.itemsize, access.tensor.tile_bytes)
