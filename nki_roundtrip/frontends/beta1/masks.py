"""Lays a mask over the tile that it is applied to.

Beta 1 knows an `arange` by its position and length, not by the object that it came from.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from nki_roundtrip.frontends.beta1.indices import TileMask, with_shape
from nki_roundtrip.frontends.beta1.shapes import paddings
from nki_roundtrip.frontends.beta1.symbolic import Mask
from penguin_ir import KernelError, Shape
from penguin_ir.affine import ALWAYS, NEVER, Predicate, TileAxis, tile_index
from penguin_ir.diagnostics import KernelTypeError


def mask_over(mask: Any, domain: Shape) -> Predicate:
    """What a `mask=` argument selects of a tile."""
    if mask is None:
        return ALWAYS
    if isinstance(mask, bool | np.bool_):
        return ALWAYS if mask else NEVER
    if not isinstance(mask, Mask):
        raise KernelTypeError(
            "unsupported-expression-in-mask",
            f"a mask compares indices, loop variables or program ids, and this one is {mask!r}",
            "to choose by run-time data, use nl.where or nisa.tensor_copy_predicated",
        )
    predicate = _over(mask.predicate, mask.shape, domain)
    if predicate is None:
        used = sorted(mask.predicate.tile_axes(), key=lambda axis: axis.position)
        ranges = " and ".join(f"{axis.size} along axis {axis.position}" for axis in used)
        raise KernelError(
            "shape-mismatch",
            f"the mask's indices count {ranges} of {len(mask.shape)}, which does not fit a tile of shape {domain}",
            f"build the mask from nl.mgrid[{', '.join(f'0:{size}' for size in domain)}]",
        )
    return predicate


def restated(mask: Any, written_for: Shape, domain: Shape) -> Any:
    """A mask that fits only another shape of the same elements, over this one. Any other is left as it is."""
    if not isinstance(mask, TileMask) or written_for == domain or math.prod(written_for) != math.prod(domain):
        return mask
    own, other = (_over(mask.predicate, mask.shape, shape) for shape in (domain, written_for))
    axes = len(mask.predicate.tile_axes())
    if other is None or len(other.tile_axes()) < axes or (own is not None and len(own.tile_axes()) == axes):
        return mask
    return TileMask(with_shape(other, written_for, domain), domain)


def _over(predicate: Predicate, shape: Shape, domain: Shape) -> Predicate | None:
    """The predicate over the axes of the domain; None if it runs along an axis that the domain lacks."""
    used = predicate.tile_axes()
    if not used or shape == domain:
        return predicate
    if len(shape) == 1:
        # A bare `arange` runs along the free axis, unless the tile is the column that a vector loads as.
        tile = domain if shape[0] == domain[0] == math.prod(domain) else (1, *shape)
        return _over(with_shape(predicate, shape, tile), tile, domain)
    for padded in paddings(shape, len(domain)) if len(shape) < len(domain) else ():
        candidate = with_shape(predicate, shape, padded)
        if all(axis.size == domain[axis.position] for axis in candidate.tile_axes()):
            return candidate
    places: dict[int, int] = {}
    for axis in sorted(used, key=lambda axis: axis.position):
        if len(shape) == len(domain) and domain[axis.position] == 1:
            continue
        alike = [at for at in _places_for(axis, len(shape), len(domain)) if domain[at] == axis.size]
        if free := [at for at in alike if at not in places.values()]:
            places[axis.position] = free[0]
        elif alike or math.prod(domain[axis.position : axis.position + 1]) > 1:
            return None
    # What is left over is an axis that the tile has had reduced, so one selected element along it is enough.
    return predicate.project({position: tile_index(at, domain[at]) for position, at in places.items()})


def _places_for(axis: TileAxis, rank: int, domain_rank: int) -> list[int]:
    """Where an axis may lie, likeliest first. Only the partition axis runs along partitions."""
    if axis.position == 0:
        return [0]
    free = range(1, domain_rank)
    return [at for at in (axis.position, axis.position + domain_rank - rank, *free) if at in free]
