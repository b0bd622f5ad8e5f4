"""Lets a trace go on past an instruction that breaks a rule, so that `lint` can report what follows it too."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from nki_roundtrip.tracing.tracer import Tracer, active, is_tracing
from penguin_ir import Function, KernelError


@dataclass
class Salvage:
    errors: list[KernelError] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)  # Traced to their end despite errors; unfit to run.


_salvage: ContextVar[Salvage | None] = ContextVar("salvage", default=None)


@contextmanager
def salvaging(salvage: Salvage | None) -> Iterator[None]:
    """Inside, a launch with errors still raises the first, but only once its trace has ended. None turns that off."""
    token = _salvage.set(salvage)
    try:
        yield
    finally:
        _salvage.reset(token)


def is_salvaging() -> bool:
    return _salvage.get() is not None


def tolerate(error: KernelError) -> None:
    """Raises the error, or else notes it. A name that is out of scope leaves nothing to go on with."""
    if (salvage := _salvage.get()) is None or error.code == "local-variable-used-out-of-scope":
        raise error
    error.source = error.source or (active(Tracer).here() if is_tracing() else None)
    salvage.errors.append(error.with_traceback(None))


def tolerating(check: Callable[..., object], *arguments: Any) -> None:
    try:
        check(*arguments)
    except KernelError as error:
        tolerate(error)


def salvaged(trace: Callable[[], Function]) -> Function:
    if (salvage := _salvage.get()) is None:
        return trace()
    earlier = len(salvage.errors)
    try:
        function = trace()
    except Exception as error:
        if isinstance(error, KernelError) or not salvage.errors[earlier:]:
            raise
        raise salvage.errors[earlier] from None  # The rest of the kernel could not cope with it.
    if salvage.errors[earlier:]:
        salvage.functions.append(function)
        raise salvage.errors[earlier]
    return function
