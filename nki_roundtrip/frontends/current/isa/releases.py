"""Lets a call keep the positional order of the release that it was written for."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


def inserted(*names: str, before: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """A later release put these parameters ahead of one of type `before`, which tells an older call apart."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        parameters = inspect.signature(function).parameters
        at = list(parameters).index(names[0])
        defaults = tuple(parameters[name].default for name in names)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> R:
            if len(args) > at and isinstance(args[at], before):
                args = (*args[:at], *defaults, *args[at:])
            return function(*args, **kwargs)

        return call

    return decorate
