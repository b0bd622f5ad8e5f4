"""Turns a mask into the part of a tile that an instruction works on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from penguin_ir import Shape
from penguin_ir.affine import Expr, Predicate, TileAxis, Var
from penguin_ir.dtypes import Array
from penguin_ir.instructions.base import AxisMap

Box = tuple[range, ...]


def whole_box(shape: Shape) -> Box:
    return tuple(map(range, shape))


def along(axis: int, box: Box) -> Array:
    """The positions along one axis of a box, shaped to broadcast against it."""
    return np.arange(box[axis].start, box[axis].stop).reshape((-1,) + (1,) * (len(box) - axis - 1))


def on_box(value: Expr | Predicate, values: Mapping[Var, Any], box: Box) -> Any:
    """Evaluates at every position of a box. The result broadcasts against the box."""
    return value.evaluate({**values, **{axis: along(axis.position, box) for axis in value.tile_axes()}})


class Selection(NamedTuple):
    """The smallest box around the selected elements, and which they are unless all of it is."""

    box: Box
    active: Array | None = None

    def of_operand(self, axis_map: AxisMap, shape: Shape) -> Selection:
        box = tuple(range(size) if at is None else self.box[at] for size, at in zip(shape, axis_map, strict=True))
        if self.active is None:
            return Selection(box)
        followed = [at for at in axis_map if at is not None]
        others = [axis for axis in range(len(self.box)) if axis not in followed]
        active = self.active.transpose(followed + others).any(axis=tuple(range(len(followed), len(self.box))))
        spread = active.reshape([1 if at is None else len(self.box[at]) for at in axis_map])
        return Selection(box, np.broadcast_to(spread, tuple(map(len, box))))


class Mask:
    """A predicate over a domain, analysed once so that a rectangle costs no array work."""

    def __init__(self, predicate: Predicate, domain: Shape) -> None:
        self.predicate = predicate
        self.whole = Selection(whole_box(domain))
        self.is_scalar = not predicate.tile_axes()
        self.limits = None if self.is_scalar else _limits(predicate)

    def select(self, values: Mapping[Var, int]) -> Selection | None:
        """None if nothing is selected, and `whole` itself if everything is."""
        if self.is_scalar:
            return self.whole if self.predicate.evaluate(values) else None
        if self.limits is None:
            return self._select_any_shape(values)
        box = list(self.whole.box)
        for axis, step, origin in self.limits:
            slack = origin.evaluate(values)
            if axis is None:
                if slack < 0:
                    return None
            elif step > 0:
                box[axis] = range(max(box[axis].start, -(slack // step)), box[axis].stop)
            else:
                box[axis] = range(box[axis].start, min(box[axis].stop, slack // -step + 1))
        if not all(box):
            return None
        return self.whole if tuple(box) == self.whole.box else Selection(tuple(box))

    def as_elements(self, values: Mapping[Var, int]) -> Array:
        return np.broadcast_to(on_box(self.predicate, values, self.whole.box), tuple(map(len, self.whole.box)))

    def _select_any_shape(self, values: Mapping[Var, int]) -> Selection | None:
        active = self.as_elements(values)
        box = []
        for axis in range(active.ndim):
            hits = np.flatnonzero(active.any(axis=tuple(a for a in range(active.ndim) if a != axis)))
            if not hits.size:
                return None
            box.append(range(hits[0], hits[-1] + 1))
        active = active[tuple(slice(r.start, r.stop) for r in box)]
        return Selection(tuple(box), None if active.all() else active)


def _limits(predicate: Predicate) -> list[tuple[int | None, int, Expr]] | None:
    """Each constraint as `step * axis + origin >= 0`; None unless the predicate is a rectangle."""
    if len(predicate.clauses) != 1:
        return None
    limits: list[tuple[int | None, int, Expr]] = []
    for constraint in predicate.clauses[0]:
        split = constraint.expr.split_tile_axes()
        if split is None or len(split[1]) > 1:
            return None
        origin, steps = split
        axis: TileAxis | None = next(iter(steps), None)
        for sign in (1, -1) if constraint.is_equality else (1,):
            limits.append((axis.position, sign * steps[axis], origin * sign) if axis else (None, 0, origin * sign))
    return limits
