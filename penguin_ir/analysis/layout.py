"""What an index says about where the iterations of a loop land in a tensor."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence

from penguin_ir.access import Access
from penguin_ir.affine import ZERO, Expr, Var
from penguin_ir.analysis.bounds import doubtful_dims


def strided_index(access: Access) -> Expr | None:
    """The flat index, if it is always in bounds and is a sum of steps along the tile's axes."""
    if access.indirect or doubtful_dims(access):
        return None
    flat = access.joined_index()
    return flat if flat.split_tile_axes() else None


def is_linear_in(index: Expr, var: Var) -> bool:
    return all(atom is var or var not in Expr.of(atom).variables() for atom, _ in index.terms)


def are_apart(spans: Sequence[tuple[Expr, int]], var: Var, inner: Collection[Var]) -> bool:
    """Whether two values of `var` never touch the same byte, whatever the tile axes and `inner` variables are.

    A span is the index of an element in bytes, and its size. The proof takes `var` for one digit of a
    mixed-radix number: smaller terms stay within one of its steps, and larger ones step over all of them.
    """
    first = spans[0][0]
    slope = first.coefficient(var)
    step, reach = abs(slope) * var.step, abs(slope) * (var.high - var.low)
    moving = {*inner, *first.tile_axes()}
    fixed = [(atom, c) for atom, c in first.terms if moving.isdisjoint(Expr.of(atom).variables())]
    period, windows = 0, []
    for index, size in spans:
        if not slope or index.coefficient(var) != slope or not is_linear_in(index, var):
            return False
        rest = index - Expr(0, tuple(fixed))
        period = math.gcd(period, *(c for _, c in rest.terms if abs(c) > reach))
        low, high = Expr(rest.const, tuple(term for term in rest.terms if abs(term[1]) <= reach)).bounds()
        windows.append((low, high + size))
    if period:
        shifts = [(low - windows[0][0] + period // 2) // period * period for low, _ in windows]
        windows = [(low - shift, high - shift) for (low, high), shift in zip(windows, shifts, strict=True)]
    width = max(high for _, high in windows) - min(low for low, _ in windows)
    return width <= step and (not period or reach + width <= period)


def _digits(index: Expr, variables: Iterable[Var]) -> list[tuple[Var, int]] | None:
    """These variables and the tile axes with their steps, largest first, unless two points share an element."""
    own = {*variables, *index.tile_axes()}
    digits = sorted(((v, index.coefficient(v)) for v in own if v.high > v.low), key=lambda digit: digit[1])
    reach = 0
    for var, slope in digits:
        if slope <= reach or var.low or var.step > 1 or not is_linear_in(index, var):
            return None
        reach += slope * var.high
    return digits[::-1]


def covers(access: Access, variables: Iterable[Var]) -> bool:
    """Whether the access touches every element of its tensor as these variables take all their values."""
    index = strided_index(access)
    if index is None or access.dtype is not access.tensor.dtype:
        return False
    used = set(index.variables())
    digits = _digits(index, used.intersection(variables))
    return digits is not None and math.prod(var.high + 1 for var, _ in digits) == access.tensor.size


def solve(index: Expr, variables: Collection[Var], wanted: Expr) -> dict[Var, Expr] | None:
    """The values of these variables and of the tile axes at which `index` is `wanted`, if there always are some."""
    digits = _digits(index, variables)
    if digits is None:
        return None
    point = {var: Expr(var.low) for var in variables}
    rest = wanted - index.substitute(lambda var: ZERO if var in dict(digits) else point.get(var))
    for var, slope in digits:
        point[var], rest = rest // slope, rest % slope
        low, high = point[var].bounds()
        if low < 0 or high > var.high:
            return None
    return point if rest == ZERO else None
