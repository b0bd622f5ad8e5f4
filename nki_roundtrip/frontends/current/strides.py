"""The arithmetic of strided views."""

from __future__ import annotations

import functools
import math

from penguin_ir import Shape
from penguin_ir.affine import ZERO, tile_index
from penguin_ir.affine.expr import Term


@functools.lru_cache(maxsize=1 << 16)
def terms_of(shape: Shape, strides: Shape) -> tuple[Term, ...]:
    steps = (tile_index(axis, size) * stride for axis, (size, stride) in enumerate(zip(shape, strides, strict=True)))
    return sum(steps, ZERO).terms


@functools.lru_cache(maxsize=1 << 16)
def restrided(shape: Shape, strides: Shape, new: Shape) -> Shape | None:
    """Strides that walk the same elements, in order, with another shape; None if there are none."""
    runs: list[tuple[int, int]] = []  # Stretches of evenly spaced elements, innermost first.
    for size, stride in zip(reversed(shape), reversed(strides), strict=True):
        if runs and stride == runs[-1][0] * runs[-1][1]:
            runs[-1] = runs[-1][0] * size, runs[-1][1]
        elif size > 1:
            runs.append((size, stride))
    found = []
    left, stride = 1, 1
    for size in reversed(new):
        if left == 1 and size > 1:
            left, stride = runs.pop(0)
        if left % size:
            return None
        found.append(stride)
        left, stride = left // size, stride * size
    return tuple(reversed(found))


def with_inferred_size(shape: Shape, count: int) -> Shape:
    known = -math.prod(shape)
    return (
        tuple(count // known if size == -1 else size for size in shape) if shape.count(-1) == 1 and known > 0 else shape
    )


def extent(shape: Shape, strides: Shape) -> tuple[int, int]:
    """The lowest and the highest offset that a pattern reaches from its start."""
    spans = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    return sum(span for span in spans if span < 0), sum(span for span in spans if span > 0)
