"""Makes a call cheap when it differs from an earlier one only in its tensors, offsets and floats.

Python runs a kernel's loops, so nearly every call does.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple, ParamSpec

from nki_roundtrip.frontends.current.handles import NkiInstruction
from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.tracing.cores import CoreCodegen
from nki_roundtrip.tracing.tracer import active
from penguin_ir import Access
from penguin_ir.passes.loops import Stencil

P = ParamSpec("P")

# These are told apart by their text, since 1 == True.
_LITERALS = frozenset({type(None), bool, int, str, tuple, list})
_MOST_REMEMBERED = 1 << 14


class _Known(NamedTuple):
    stencil: Stencil
    views: list[int]  # For each tile of the instruction, which argument it is.
    floats: list[int | float]  # For each of its floats, which argument it is, or else its value.


def repeatable(function: Callable[P, NkiInstruction]) -> Callable[P, NkiInstruction]:
    """For a function that emits one instruction, and passes each tensor and float to the field of the same name.

    No rule may depend on their offsets or values.
    """
    parameters = tuple(inspect.signature(function).parameters)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> NkiInstruction:
        core = active(CoreCodegen)
        values = (*args, *kwargs.values()) if kwargs else args
        parts: list[Any] = [function, *kwargs]
        for value in values:
            kind = type(value)
            if kind is NkiTensor and value.run_time is None:
                tensor = value.storage
                parts += value.element, value.shape, value.strides, tensor.shape, tensor.dtype, tensor.memory
            elif kind is float:
                parts.append(float)
            elif kind in _LITERALS:
                parts.append(repr(value))
            elif callable(value) or isinstance(value, Enum):
                parts += kind, value  # Members of two integer enums may be equal.
            else:
                return function(*args, **kwargs)
        key = tuple(parts)
        if (known := core.calls.get(key)) is None:
            handle = function(*args, **kwargs)
            _remember(core, key, (*parameters[: len(args)], *kwargs), values)
            return handle
        stencil, views, floats = known
        tensors, offsets = [], []
        for position in views:
            tensors.append(values[position].storage)
            offsets.append(values[position].offset)
        texts = tuple([(values[at] if type(at) is int else at).hex() for at in floats]) if floats else ()
        core.repeat(stencil, tensors, offsets, texts)
        return NkiInstruction(core)

    return call


def _remember(core: CoreCodegen, key: tuple[Any, ...], names: tuple[str, ...], values: tuple[Any, ...]) -> None:
    instruction, stencil = core.latest
    fields = {name: getattr(instruction, name) for name in instruction.defaults}
    views = [names.index(name) for name, field in fields.items() if type(field) is Access]
    given = {name: at for at, name in enumerate(names) if type(values[at]) is float}
    floats = [given.pop(name, field) for name, field in fields.items() if type(field) is float]
    if len(core.calls) > _MOST_REMEMBERED:
        core.calls.clear()
    # A float that is left was taken for something else, such as a flag. Edges differ from one call to the next.
    if not given and not core.edge_hints:
        core.calls[key] = _Known(stencil, views, floats)
