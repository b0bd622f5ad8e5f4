"""Loop ranges, and the barrier between programs."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.frontends.beta1 import operands
from nki_roundtrip.frontends.beta1.control.loops import LoopRange
from nki_roundtrip.frontends.beta1.language.programming_model import grid_axes
from nki_roundtrip.frontends.beta1.lowering import perform
from penguin_ir import AxisType, Shape
from penguin_ir import instructions as ir

_LOOP_HINTS = ("directives", "precise_schedule")


def affine_range(*args: Any, **kwargs: Any) -> LoopRange:
    """A loop whose iterations the kernel promises to be independent, but for reductions."""
    return LoopRange(AxisType.Parallel, args, operands.hints("affine_range", kwargs, *_LOOP_HINTS))


def sequential_range(*args: Any, **kwargs: Any) -> LoopRange:
    return LoopRange(AxisType.Sequential, args, operands.hints("sequential_range", kwargs, *_LOOP_HINTS))


def static_range(*args: int) -> range:
    """A loop that Python runs, so that its body is traced for every iteration."""
    return range(*(operands.count(arg, "a bound of static_range") for arg in args))


class _Synchronised:
    """As a `with`, a barrier stands at both ends of the block."""

    def __init__(self, inactive: Shape) -> None:
        self.inactive = inactive
        self._barrier()

    def _barrier(self) -> None:
        perform(ir.SyncProgramOp(inactive_program_axes=self.inactive))

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *details: Any) -> None:
        if kind is None:
            self._barrier()


def sync_program(inactive_program_axes: Any = ()) -> _Synchronised:
    """Waits for the programs that differ only along the axes that are not named."""
    return _Synchronised(grid_axes(() if inactive_program_axes is None else inactive_program_axes))
