"""Snapshots of what a function's variables hold, inside lists, dictionaries and the user's objects too."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

from nki_roundtrip.tracing.errors import is_library

# A kernel's own state is small and shallow. Beyond these limits lies data that it was handed.
_DEEPEST = 3
_MOST_ITEMS = 256


class Slot(NamedTuple):
    """A value, and where it can be replaced. Variables and the items of a tuple have no container."""

    value: Any
    container: Any = None
    key: Any = None

    def put(self, value: Any) -> None:
        if isinstance(self.container, dict) or (self.container and self.key < len(self.container)):
            self.container[self.key] = value


def snapshot(variables: Mapping[str, Any]) -> dict[str, Slot]:
    """Every slot, by the expression that reads it."""
    slots: dict[str, Slot] = {}

    def visit(path: str, slot: Slot, depth: int) -> None:
        slots[path] = slot
        contents = contents_of(slot.value) if depth < _DEEPEST else None
        if contents is None:
            return
        items = contents.items() if isinstance(contents, dict) else enumerate(contents)
        for key, value in itertools.islice(items, _MOST_ITEMS):
            step = f"[{key!r}]" if contents is slot.value else f".{key}"
            visit(path + step, Slot(value, None if isinstance(contents, tuple) else contents, key), depth + 1)

    for name, value in variables.items():
        visit(name, Slot(value), 0)
    return slots


def contents_of(value: Any) -> Any:
    """The items or attributes of a value that has any. Goes by `type`, since `isinstance` uses an `Undecided`."""
    kind = type(value)
    if issubclass(kind, list | tuple | dict):
        return value
    is_users = not kind.__module__.startswith(("nki_roundtrip.", "penguin_ir.")) and not is_library(kind.__module__)
    attributes = getattr(value, "__dict__", None) if is_users or kind is SimpleNamespace else None
    return attributes if type(attributes) is dict else None
