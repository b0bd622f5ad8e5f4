"""Turns tile numbers back into variables and lists, and decides where each is allocated."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from penguin_ir.affine import ZERO, Expr, Var, tile_index
from penguin_ir.dtypes import Array
from penguin_ir.function import Alloc, Block, DeviceLoop, Loop, Statement
from penguin_ir.passes.loops.nodes import Family
from penguin_ir.passes.loops.sequences import formula, generalised
from penguin_ir.passes.loops.templates import join_text, simplest, split_text
from penguin_ir.tensor import AddressPlacement, Integer, Shape, Tensor


@dataclass(eq=False, slots=True)
class Site:
    """One mention of a family's tiles in the folded code."""

    family: Family
    number: Expr
    cores: tuple[int, ...]
    path: tuple[Statement, ...]  # The statements around it, outermost first, and then its own.
    tensor: Tensor | None = None
    position: Expr | None = None  # In the list, if the tensor is one.


def place_variables(body: Block, sites: Iterable[Site], core: Var) -> None:
    """Gives every site its tensor, and inserts the allocations."""
    families: dict[tuple[Family, Statement | None], list[Site]] = defaultdict(list)
    order: dict[Site, int] = {}
    for site in sites:
        order[site] = len(order)
        if site.family.pinned:
            site.tensor = site.family.pinned
        else:
            families[site.family, _device_loop(site)].append(site)
    ahead_of: dict[Statement, list[Alloc]] = defaultdict(list)
    webs = (web for family_sites in families.values() for web in _webs(family_sites))
    for web in sorted(webs, key=lambda web: order[web[0]]):
        depth, scope = _scope(web)
        first = web[0].path[depth]
        ahead_of[first].append(Alloc(_variable(web, scope, core), source=web[0].path[-1].source))
    _insert(body, ahead_of)


def _device_loop(site: Site) -> Statement | None:
    """The loop that made the site's tiles. Each core may have its own, and every pass must get new tiles."""
    depth = site.family.device_depth
    return [statement for statement in site.path if isinstance(statement, DeviceLoop)][depth - 1] if depth else None


def _insert(block: Block, ahead_of: dict[Statement, list[Alloc]]) -> None:
    for statement in block:
        for nested in statement.blocks:
            _insert(nested, ahead_of)
    block[:] = [placed for statement in block for placed in (*ahead_of.get(statement, ()), statement)]


def _over(expr: Expr, variables: Sequence[Var]) -> Array:
    """The values at every point of these variables, in row-major order."""
    shape = [var.high + 1 for var in variables]
    values = expr.evaluate(dict(zip(variables, np.indices(shape, sparse=True), strict=True)))
    return np.broadcast_to(values, shape).ravel()


def _flat_index(variables: Sequence[Var]) -> Expr:
    index = ZERO
    for var in variables:
        index = index * (var.high + 1) + Expr.of(var)
    return index


def _values(expr: Expr) -> set[int]:
    return set(_over(expr, list(expr.variables())).tolist()) if expr.terms else {expr.const}


def _webs(sites: list[Site]) -> Iterator[list[Site]]:
    """Groups the sites that are joined by the tiles they share. Each core has tiles of its own."""
    if all(site.number is sites[0].number and site.cores == sites[0].cores for site in sites):
        return iter([sites])
    leaders = list(range(len(sites)))

    def leader(at: int) -> int:
        while leaders[at] != at:
            leaders[at] = at = leaders[leaders[at]]
        return at

    first_site: dict[tuple[int, int], int] = {}
    first_with_number: dict[tuple[tuple[int, ...], Expr], int] = {}
    for at, site in enumerate(sites):
        same = first_with_number.setdefault((site.cores, site.number), at)
        tiles = itertools.product(site.cores, _values(site.number)) if same == at else ()
        for other in {same, *(first_site.setdefault(tile, at) for tile in tiles)}:
            roots = leader(other), leader(at)
            leaders[max(roots)] = min(roots)
    webs: dict[int, list[Site]] = defaultdict(list)
    for at, site in enumerate(sites):
        webs[leader(at)].append(site)
    return iter(webs.values())


def _scope(web: list[Site]) -> tuple[int, list[Var]]:
    """How many of the statements around a web it can live inside, and the variables of those loops."""
    scope: list[Var] = []
    depth = device_depth = 0
    for depth, statement in enumerate(web[0].path):
        if any(len(site.path) <= depth + 1 or site.path[depth] is not statement for site in web):
            break
        if isinstance(statement, Loop):
            if not _is_private(web, [*scope, statement.axis.var]):
                break
            scope.append(statement.axis.var)
        elif isinstance(statement, DeviceLoop):
            if device_depth == web[0].family.device_depth:
                break
            device_depth += 1
    return depth, scope


def _base(site: Site, scope: list[Var]) -> Expr:
    return Expr(0, tuple(term for term in site.number.terms if term[0] in scope))


def _offsets(web: list[Site], base: Expr) -> list[int]:
    return sorted({offset for number in {site.number for site in web} for offset in _values(number - base)})


def _is_private(web: list[Site], scope: list[Var]) -> bool:
    """Whether each iteration of these loops has tiles of its own, in the same pattern."""
    base = _base(web[0], scope)
    if len(base.terms) < len(scope) or any(_base(site, scope) != base for site in web):
        return False
    numbers = np.add.outer(_over(base, scope), _offsets(web, base))
    return len(set(numbers.ravel().tolist())) == numbers.size


def _variable(web: list[Site], scope: list[Var], core: Var) -> Tensor:
    base = _base(web[0], scope)
    offsets = _offsets(web, base)
    positions = _positions(web, base, offsets) if offsets[1:] else {}
    if positions is None:  # No formula skips the gaps, so the list keeps them.
        offsets = list(range(offsets[0], offsets[-1] + 1))
        positions = {site.number: site.number - base - offsets[0] for site in web}
    family, cores = web[0].family, sorted({core for site in web for core in site.cores})
    tensor = example = family.members[web[0].cores[0]][web[0].number.const]
    if positions:
        tensor = dataclasses.replace(example, shape=(len(offsets), *example.shape), par_dim=1)
    if example.placement or example.label:
        tensor = dataclasses.replace(tensor)
        numbers = np.add.outer(_over(base, scope), offsets).ravel().tolist()
        members = [_member(family, at, number) for at in cores for number in numbers]
        variables = [core] * (len(cores) > 1) + scope
        shape = (*(var.high + 1 for var in variables), len(offsets))
        _generalise(tensor, members, shape, [*map(Expr.of, variables), tile_index(0, len(offsets))])
    for site in web:
        site.tensor, site.position = tensor, positions[site.number] if positions else None
    return tensor


def _positions(web: list[Site], base: Expr, offsets: list[int]) -> dict[Expr, Expr] | None:
    """For each tile number, its place among the tiles that are used."""
    step = math.gcd(*(offset - offsets[0] for offset in offsets))
    is_dense = offsets[-1] - offsets[0] == step * (len(offsets) - 1)
    positions = {}
    for number in {site.number for site in web}:
        offset = number - base
        variables = list(offset.variables())
        position = (
            (offset - offsets[0]) // step
            if is_dense
            else formula(np.searchsorted(offsets, _over(offset, variables)), _flat_index(variables))
        )
        if position is None:
            return None
        positions[number] = position
    return positions


def _member(family: Family, core: int, number: int) -> Tensor:
    """A core's tile. Where a list is longer than that core needs, any other will do."""
    members = max(family.members.get(core, []), *family.members.values(), key=lambda tiles: len(tiles) > number)
    return members[min(number, len(members) - 1)]


def _generalise(tensor: Tensor, members: list[Tensor], shape: Shape, indices: list[Expr]) -> None:
    """Gives the tensor a name and an address that are each member's own in turn."""

    def varying(values: Sequence[int]) -> Integer:
        found = generalised(np.reshape(values, shape), indices)
        return simplest(found) if isinstance(found, Expr) else found

    places = [member.placement for member in members if isinstance(member.placement, AddressPlacement)]
    if places:
        tensor.placement = AddressPlacement(
            *(varying(values) for values in zip(*(vars(p).values() for p in places), strict=True))
        )
    names = [split_text(str(member.label)) for member in members]
    tensor.label = join_text(
        names[0][0], [varying(values) for values in zip(*(numbers for _, numbers in names), strict=True)]
    )
