"""What a variable holds after a symbolic `if` whose arms gave it different values."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np

from nki_roundtrip.frontends.beta1.indices import TileIndex
from nki_roundtrip.frontends.beta1.scalars import UNROLL, DynamicScalar, ScalarPredicate
from nki_roundtrip.frontends.beta1.symbolic import Mask
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from penguin_ir.affine import Predicate


class Undecided:
    """Harmless until it is used. Any use either has each program traced on its own, or is an error."""

    def __init__(self, what: str, condition: Predicate) -> None:
        object.__setattr__(self, "_cause", (what, condition))

    def __getattribute__(self, name: str) -> NoReturn:
        # `isinstance` comes here too, for `__class__`, so no NKI function can mistake this for a value.
        demand(self)

    def __repr__(self) -> str:
        return "<undecided>"


def demand(value: Undecided, *_: Any) -> NoReturn:
    what, condition = object.__getattribute__(value, "_cause")
    fix = f"move the code that uses it into both arms, or {UNROLL}"
    current().demand_value(condition.variables(), f"{what} differs with `{condition}`, so it", fix)


_OPERATORS = "add sub mul truediv floordiv mod pow and or xor lshift rshift"
_OTHERS = "bool call contains eq float format ge getitem gt hash index int invert iter le len lt ne neg setitem str"
for _name in (*_OPERATORS.split(), *(f"r{name}" for name in _OPERATORS.split()), *_OTHERS.split()):
    setattr(Undecided, f"__{_name}__", demand)


def is_same(left: Any, right: Any) -> bool:
    kind = type(left)
    if left is right or kind is not type(right) or kind is Undecided:
        return left is right
    if isinstance(left, tuple | list):
        return len(left) == len(right) and all(map(is_same, left, right))
    if isinstance(left, slice):
        return is_same((left.start, left.stop, left.step), (right.start, right.stop, right.step))
    if isinstance(left, Tile):
        # `if mask: t = t[mask]` on a scalar predicate only asks whether there is a mask.
        masks = [tile.operand_mask for tile in (left, right)]
        return left.access == right.access and is_same(*(m if m is not None and m.shape else None for m in masks))
    if isinstance(left, float):
        return left.hex() == float(right).hex()
    for cls, fields in (
        (TileIndex, ("expr", "shape")),
        (DynamicScalar, ("expr",)),
        (Mask, ("predicate", "shape")),
    ):
        if isinstance(left, cls):
            return all(getattr(left, field) == getattr(right, field) for field in fields)
    return isinstance(left, int | str | np.generic | np.dtype) and bool(left == right)


def merged(what: str, condition: Predicate, if_true: Any, if_false: Any) -> Any:
    """One value that stands for both."""
    if is_same(if_true, if_false):
        return if_true
    if all(type(value) in (bool, ScalarPredicate) for value in (if_true, if_false)):
        holds = ScalarPredicate(condition)
        return (holds & if_true) | (~holds & if_false)
    for value in (if_true, if_false):
        if type(value) is Tile and value.access.tensor not in current().verifier.visible:
            return value  # Using it is an error that has a better message of its own.
    return Undecided(what, condition)
