"""Sets of bytes in a tensor: whether two meet, whether one holds another, and finding those nearby."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from penguin_ir.access import Access, row_major_strides
from penguin_ir.affine import ZERO, Expr, Var
from penguin_ir.affine.expr import Atom
from penguin_ir.tensor import Tensor

Span = tuple[int, int]  # A stride, and how many multiples of it from 0.
Box = tuple[tuple[int, int], ...]  # The first and last index in each dimension.
T = TypeVar("T")

# Past these limits, two footprints are taken to meet.
_MOST_STEPS = 2000
_MOST_POINTS = 4096
_MOST_DISTANCES = 32


class Footprint(NamedTuple):
    """`base`, plus one multiple from each span. Strides are positive and ascend."""

    base: Expr
    spans: tuple[Span, ...]

    @staticmethod
    def of(access: Access) -> tuple[Footprint, bool]:
        """Bytes that include all those of the access, and whether they include no others."""
        unknown = {dim: Expr.of(Var("", 0, access.dims[dim] - 1)) for dim, _ in access.indirect}
        index = tuple(unknown.get(dim, expr) for dim, expr in enumerate(access.index))
        flat = access._replace(index=index).flat_index()
        if not _is_linear(flat) and _is_linear(joined := flat.without_remainders()):
            flat = joined
        width = access.dtype.itemsize
        free = {*flat.tile_axes(), *(var for expr in unknown.values() for var in expr.variables())}
        footprint, is_exact = Footprint(flat * width, ((1, width),)).over(free)
        return footprint, is_exact and not unknown

    def over(self, variables: Iterable[Var]) -> tuple[Footprint, bool]:
        """The union over all values of some variables, and whether it is no more than that."""
        free = set(variables)
        const, kept, spans, is_exact = self.base.const, [], list(self.spans), True
        for atom, coefficient in self.base.terms:
            if free.isdisjoint(Expr.of(atom).variables()):
                kept.append((atom, coefficient))
                continue
            stride, count = _span(atom, coefficient)
            const += min(coefficient * atom.low, coefficient * atom.high)
            spans.append((stride, count))
            is_exact &= isinstance(atom, Var)
        return Footprint(Expr(const, tuple(kept)), _merged(spans)), is_exact

    def varies_with(self, var: Var) -> bool:
        return var in self.base.variables()

    def at(self, var: Var, value: Expr) -> Footprint:
        return self._replace(base=self.base.substitute(lambda other: value if other is var else None))

    def meets(self, other: Footprint) -> bool:
        """False only if the two share no byte, for any values of the variables, which both have in common."""
        distance = self.base - other.base + sum(-stride * (count - 1) for stride, count in other.spans)
        for case in _cases(distance):
            gap, _ = Footprint(case, self.spans + other.spans).over(case.variables())
            if _reaches(gap.spans, -gap.base.const):
                return True
        return False

    def covers(self, other: Footprint) -> bool:
        """True only if every byte of the other is one of these, for all values of the variables."""
        distance = other.base - self.base
        inner, _ = Footprint(distance, other.spans).over(distance.variables())
        if inner.base.const < 0:
            return False
        used = [0] * len(self.spans)
        for step, times in ((inner.base.const, 1), *((stride, count - 1) for stride, count in inner.spans)):
            for position in reversed(range(len(self.spans))):
                digit, step = divmod(step, self.spans[position][0])
                used[position] += digit * times
            if step:
                return False
        return all(most < count for most, (_, count) in zip(used, self.spans, strict=True))

    def box(self, tensor: Tensor) -> Box:
        """Bounds in the tensor's own dimensions, for all values of the variables."""
        whole, _ = self.over(self.base.variables())
        bounds = []
        for size, elements in zip(tensor.shape, row_major_strides(tensor.shape), strict=True):
            step = elements * tensor.dtype.itemsize
            period = step * size
            low = whole.base.const % period
            high = low + sum(stride % period * (count - 1) for stride, count in whole.spans)
            bounds.append((low // step, high // step) if high < period else (0, size - 1))
        return tuple(bounds)


def _is_linear(expr: Expr) -> bool:
    return all(isinstance(atom, Var) for atom, _ in expr.terms)


def _span(atom: Atom, coefficient: int) -> Span:
    step = atom.step if isinstance(atom, Var) else 1
    return abs(coefficient) * step, (atom.high - atom.low) // step + 1


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    """Joins each span to a finer one whose multiples it continues without a gap."""
    merged: list[Span] = []
    for stride, count in sorted(span for span in spans if span[1] > 1):
        for position, (finer, length) in enumerate(merged):
            if stride % finer == 0 and stride <= finer * length:
                merged[position] = finer, length + stride // finer * (count - 1)
                break
        else:
            merged.append((stride, count))
    return tuple(merged)


def _cases(expr: Expr) -> list[Expr]:
    """The expression, or its few values if it divides: ranges cannot tell `i % 2` from `(i + 1) % 2`."""
    if _is_linear(expr):
        return [expr]
    ranges = {var: var.values for var in expr.variables()}
    if math.prod(map(len, ranges.values())) > _MOST_POINTS:
        return [expr]
    grids = np.ix_(*(np.arange(r.start, r.stop, r.step) for r in ranges.values()))
    values = set(np.ravel(expr.evaluate(dict(zip(ranges, grids, strict=True)))).tolist())
    return [ZERO + value for value in values] if len(values) <= _MOST_DISTANCES else [expr]


def _reaches(spans: tuple[Span, ...], target: int) -> bool:
    """Whether one multiple from each span can add up to the target."""
    reach = [0, *itertools.accumulate(stride * (count - 1) for stride, count in spans)]
    divisor = [1, *itertools.accumulate((stride for stride, _ in spans), math.gcd)]
    steps = itertools.count()

    def search(left: int, rest: int) -> bool:
        if not 0 <= rest <= reach[left] or rest % divisor[left]:
            return False
        if left <= 1:
            return True
        stride, count = spans[left - 1]
        fewest, most = max(0, -((reach[left - 1] - rest) // stride)), min(count - 1, rest // stride)
        return any(next(steps) > _MOST_STEPS or search(left - 1, rest - n * stride) for n in range(fewest, most + 1))

    return search(len(spans), target)


class BoxIndex(Generic[T]):
    """Finds the items near a box without a look at the rest.

    Boxes of about one size share a grid whose cells are that large, and lie in the cell of their first corner.
    """

    def __init__(self) -> None:
        self._grids: dict[tuple[int, ...], dict[tuple[int, ...], dict[T, None]]] = {}

    @staticmethod
    def _place(box: Box) -> tuple[tuple[int, ...], tuple[int, ...]]:
        scale = tuple((high - low).bit_length() for low, high in box)
        return scale, tuple(low >> bits for (low, _), bits in zip(box, scale, strict=True))

    def add(self, box: Box, item: T) -> None:
        scale, cell = self._place(box)
        self._grids.setdefault(scale, {}).setdefault(cell, {})[item] = None

    def remove(self, box: Box, item: T) -> None:
        scale, cell = self._place(box)
        grid = self._grids[scale]
        del grid[cell][item]
        if not grid[cell]:
            del grid[cell]

    def near(self, box: Box) -> Iterator[T]:
        """Every item whose box meets this one, and perhaps some neighbours."""
        for scale, grid in self._grids.items():
            ranges = [
                range(max(0, low + 1 - (1 << bits)) >> bits, (high >> bits) + 1)
                for (low, high), bits in zip(box, scale, strict=True)
            ]
            cells: Iterable[tuple[int, ...]] = (
                itertools.product(*ranges)
                if math.prod(map(len, ranges)) < len(grid)
                else (cell for cell in grid if all(map(range.__contains__, ranges, cell)))
            )
            for cell in cells:
                yield from grid.get(cell, ())
