"""Ties each instruction to its meaning.

A meaning is called with the instruction, the program, and one value for each input in declared
order. It returns one result for each output. Tiles arrive as (partitions, free elements), and a
meaning counts axes from the end, so that the leading axes of batched loops pass through it.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from penguin_ir import Instruction
from penguin_ir.dtypes import Array

F = TypeVar("F", bound=Callable[..., Any])


class Masking(Enum):
    """What a mask does to an instruction."""

    ANY = auto()  # Operands shrink to a box. The meaning consults `program.active` if it folds.
    RECTANGLE = auto()  # Operands shrink to a box, which the mask must fill.
    RESULT = auto()  # Operands stay whole, and only the write is masked.


class Partial(NamedTuple):
    """A result that is written only in some places."""

    value: Array
    where: Array


class Meaning(NamedTuple):
    function: Callable[..., Any]
    masking: Masking
    keeps_axes: bool  # Tiles arrive with their free axes apart.
    batches: bool  # It takes leading axes, which broadcast, and keeps no state but the accumulators.
    waits: bool  # It is a generator that yields a `Rendezvous`.


MEANINGS: dict[type[Instruction], Meaning] = {}


def meaning(
    *classes: type[Instruction],
    masking: Masking = Masking.ANY,
    keeps_axes: bool = False,
    batches: bool = False,
) -> Callable[[F], F]:
    def register(function: F) -> F:
        entry = Meaning(function, masking, keeps_axes, batches, inspect.isgeneratorfunction(function))
        MEANINGS.update(dict.fromkeys(classes, entry))
        return function

    return register
