"""Scalars that the device reads from a tile, to bound or continue a loop."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np

from nki_roundtrip.frontends import beta1
from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.control.later_writes import refuse_writes
from nki_roundtrip.frontends.beta1.tile import Tile
from nki_roundtrip.tracing.codegen import current
from penguin_ir import Access, KernelError


def _on_tiles(name: str) -> Any:
    def method(self: RunTimeScalar, other: Any) -> RunTimeScalar:
        right = Tile(other.read()) if isinstance(other, RunTimeScalar) else other
        return RunTimeScalar(getattr(beta1.language, name)(Tile(self.read()), right, dtype=np.int32))

    return method


class RunTimeScalar:
    """`nt.scalar(tile)`, or `nt.scalar(True)` to enter a do-while loop."""

    def __init__(self, value: Any) -> None:
        self.constant = None if isinstance(value, Tile) else operands.number(value, "the value of nt.scalar")
        if self.constant is None:
            self._access = operands.tile(value, "the value of nt.scalar")
            self._written_by = current().last_write(self._access.tensor)
            self._taken_in = list(current().open)
            if self._access.size != 1:
                problem = f"`{self._access.tensor.name}` of shape {value.shape} is not a scalar"
                raise KernelError("shape-mismatch", problem, "pass a tile of one element")

    def read(self) -> Access:
        if self.constant is not None:
            return beta1.isa.memset((1, 1), int(self.constant), np.int32).access
        tensor = self._access.tensor
        if current().last_write(tensor) is not self._written_by:
            self._refuse_stale()
        refuse_writes(tensor, self._taken_in, self._refuse_stale)
        return self._access

    def _refuse_stale(self) -> NoReturn:
        problem = f"`{self._access.tensor.name}` is written after nt.scalar was taken of it"
        raise KernelError("unsupported-feature", problem, "call nt.scalar where its value is used")

    __add__ = __radd__ = _on_tiles("add")
    __mul__ = __rmul__ = _on_tiles("multiply")
    __sub__ = _on_tiles("subtract")
    __lt__, __le__, __gt__, __ge__ = map(_on_tiles, ("less", "less_equal", "greater", "greater_equal"))
    __eq__, __ne__ = _on_tiles("equal"), _on_tiles("not_equal")
    __and__, __or__ = _on_tiles("logical_and"), _on_tiles("logical_or")

    def __bool__(self) -> NoReturn:
        raise KernelError(
            "dynamic-control-flow-not-supported",
            "a run-time scalar can bound a `for` or continue a `while`, and cannot decide anything else",
            "choose with nl.where instead of branching",
        )

    def __repr__(self) -> str:
        return "a run-time scalar"
