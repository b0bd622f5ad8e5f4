"""Hands out every identifier in a printed module."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class Names:
    """Keeps the user's names where it can, and never lets two live things share one.

    Naming is idempotent: given the names that it chose as the wishes, it chooses them again.
    """

    def __init__(self, reserved: Iterable[str], wishes: Iterable[str]) -> None:
        self._live = {*reserved, *keyword.kwlist, "__debug__", "__name__"}
        # A suffix must not take a name that the user has for something else.
        self._spoken_for = {_identifier(wish) for wish in wishes}
        self._scopes: list[tuple[list[str], dict[str, int]]] = [([], {})]

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Names given inside are free again afterwards."""
        self._scopes.append(([], {}))
        yield
        self._live.difference_update(self._scopes.pop()[0])

    def for_user(self, wish: str) -> str:
        name = _identifier(wish)
        if name in self._live:
            name = self._suffixed(name)
        self._scopes[-1][0].append(name)
        return self._taken(name)

    def for_printer(self, wish: str) -> str:
        """A name of the printer's own, which lasts for the whole module."""
        name = _identifier(wish)
        return self._taken(self._suffixed(name) if name in self._live or name in self._spoken_for else name)

    def _taken(self, name: str) -> str:
        self._live.add(name)
        self._spoken_for.add(name)
        return name

    def _suffixed(self, name: str) -> str:
        stem = "i" if name == "_" else name
        counters = self._scopes[-1][1]
        while True:
            counters[stem] = counters.get(stem, 0) + 1
            candidate = f"{stem}_{counters[stem]}"
            if candidate not in self._live and candidate not in self._spoken_for:
                return candidate


def _identifier(wish: str) -> str:
    name = unicodedata.normalize("NFKC", wish)  # As Python's parser does.
    if name.isidentifier():
        return name
    name = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    return name if name.isidentifier() else f"t{name}"
