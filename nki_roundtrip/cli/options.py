"""The arguments and options that several commands share."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nki_roundtrip.loading import release
from nki_roundtrip.loading.flags import Flags, parse_argument, parse_grid
from nki_roundtrip.loading.targets import Selector
from penguin_ir import Dialect
from penguin_ir.targets import TARGETS

RUNS_THE_FILE = "Loading a kernel runs its file, so use only files that you trust."

OUTPUT = click.Path(dir_okay=False, path_type=Path)

dialect_option = click.option(
    "--dialect",
    type=click.Choice([dialect.name for dialect in Dialect]),
    help="The NKI generation to print. Default: the kernel's own.",
)
launch_option = click.option(
    "--launch", "number", type=click.IntRange(min=1), help="Which launch to take, if the file makes several."
)


class Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A parameter whose parser raises `ValueError`."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self.parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


def _choose_release(ctx: click.Context, param: click.Parameter, value: release.Release) -> None:
    ctx.with_resource(release.choosing(value))


nki_version_option = click.option(
    "--nki-version",
    type=Parsed("release", release.parse),
    default=release.spell(release.NEWEST),
    callback=_choose_release,
    expose_value=False,
    help="The NKI release whose values to simulate, such as 0.3. Default: the newest.",
)


def _selector(text: str, allow_folder: bool = False) -> Selector:
    selector = Selector.parse(text)
    if not os.path.exists(selector.path):
        hint = "; a kernel's name follows two colons" if ".py:" in selector.path.name else ""
        raise ValueError(f"there is no file {selector.path}{hint}")
    if selector.path.suffix == ".ipynb":
        raise ValueError(f"{selector.path} is a notebook; export it with `jupyter nbconvert --to script`")
    if selector.path.is_dir() and not allow_folder:
        raise ValueError(f"{selector.path} is a folder; name a file in it")
    return selector


TARGET = Parsed("target", _selector)
TARGET_OR_FOLDER = Parsed("target", functools.partial(_selector, allow_folder=True))


def kernel_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --arg, --grid and --target, which reach the command as `flags`."""

    @click.option(
        "--arg",
        "arguments",
        multiple=True,
        type=Parsed("name=value", parse_argument),
        help="A kernel argument: x=bfloat16[128,512], x=input.npy or eps=1e-5.",
    )
    @click.option("--grid", type=Parsed("grid", parse_grid), help="The launch grid, such as 4,2.")
    @click.option(
        "--target", "chip", type=click.Choice(list(TARGETS), case_sensitive=False), help="The chip to trace for."
    )
    @functools.wraps(command)
    def with_flags(arguments: tuple[tuple[str, Any], ...], grid: Any, chip: str | None, **others: Any) -> None:
        command(flags=Flags(dict(arguments), grid, TARGETS.get(chip or "")), **others)

    return with_flags
