"""Writes a command's results: to the file that `-o` names, or as the lines of a diff."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from nki_roundtrip import files
from nki_roundtrip.loading.targets import Selector

_COLOURS = {"-": "red", "+": "green"}


def refuse_to_overwrite(output: Path | None, selector: Selector) -> None:
    if output is not None and output.exists() and output.samefile(selector.path):
        raise click.UsageError(f"{output} is the kernel's own file; write to another.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Writes an output, of which no part shows unless all of it does."""
    try:
        with click.open_file("-", "wb") if str(path) == "-" else files.replacing(path) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(f"cannot write {path}: {error.strerror}") from None


def echo_diff(lines: Iterable[str], indent: str = "") -> None:
    for line in lines:
        click.secho(indent + line, fg=_COLOURS.get(line[:1]))
