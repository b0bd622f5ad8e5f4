"""The NKI release whose values simulations give, where releases differ."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from simulator import Options

Release = tuple[int, int]

NEWEST: Release = Options().nki_version
_KNOWN = {f"0.{minor}": (0, minor) for minor in range(3, NEWEST[1] + 1)}

# Not a context variable: a script's own threads must see the choice too.
_chosen = [NEWEST]


def parse(text: str) -> Release:
    """`0.3` or `0.3.0`. Raises `ValueError`."""
    if release := _KNOWN.get(".".join(text.split(".")[:2])):
        return release
    raise ValueError(f"{text!r} is not one of the NKI releases {', '.join(_KNOWN)}")


def spell(release: Release) -> str:
    return ".".join(map(str, release))


def chosen() -> Release:
    return _chosen[-1]


@contextmanager
def choosing(release: Release) -> Iterator[None]:
    _chosen.append(release)
    try:
        yield
    finally:
        _chosen.pop()
