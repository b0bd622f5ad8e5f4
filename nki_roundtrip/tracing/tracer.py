"""The trace that is in progress. Each thread has its own."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, TypeVar

from nki_roundtrip.tracing.frames import call_site, source_below
from penguin_ir import Dialect, Function, KernelError, Source
from penguin_ir.limits import BETA1_STATEMENTS, INSTRUCTIONS

T = TypeVar("T", bound="Tracer")

_active: ContextVar[Tracer | None] = ContextVar("active_tracer", default=None)
_environment: ContextVar[Mapping[str, str]] = ContextVar("environment", default=os.environ)


class Tracer:
    """Runs a kernel's Python for one program, or for all at once."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.callbacks: dict[int | str, Any] = {}
        self._root: FrameType | None = None
        self._limit = BETA1_STATEMENTS if function.dialect is Dialect.beta1 else INSTRUCTIONS
        self._room = self._limit.value

    def run_traced(self, kernel: Callable[..., Any], args: Iterable[Any], kwargs: Mapping[str, Any]) -> Any:
        token = _active.set(self)
        self._root = sys._getframe()
        try:
            return kernel(*args, **kwargs)
        finally:
            _active.reset(token)
            self._root = None  # The frame refers back to this tracer.

    def here(self) -> Source | None:
        """The source of a new statement. Each asks once, so this is also where they are counted."""
        self._room -= 1
        if self._room < 0:
            problem = f"`{self.function.name}` traces to ever more instructions"
            raise self._limit.exceeded(problem, "check the bounds of its loops")
        return source_below(self._root, skipped=2)


def is_tracing() -> bool:
    return _active.get() is not None


def active(kind: type[T]) -> T:
    tracer = _active.get()
    if isinstance(tracer, kind):
        return tracer
    if tracer is None:
        problem, fix = "this NKI function was called outside a kernel", "decorate the calling function with @nki.jit"
        raise KernelError("nki-api-outside-of-nki-kernel", problem, fix, call_site())
    problem = f"`{tracer.function.name}` calls a function from the other generation of NKI"
    raise KernelError("mixed-dialects", problem, "import everything from `nki`, or everything from `neuronxcc.nki`")


def environment() -> Mapping[str, str]:
    """The environment variables that a launch sees."""
    return _environment.get()


@contextmanager
def using_environment(variables: Mapping[str, str]) -> Iterator[None]:
    token = _environment.set(variables)
    try:
        yield
    finally:
        _environment.reset(token)
