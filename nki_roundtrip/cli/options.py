"""What the commands share: how to name a kernel, give it arguments, and write a file."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click

from nki_roundtrip import files
from nki_roundtrip.cli.reporting import warn
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading import release
from nki_roundtrip.loading.flags import Flags, parse_argument, parse_grid
from nki_roundtrip.loading.targets import Found, Selector, load
from penguin_ir import Dialect, first_difference
from penguin_ir.targets import TARGETS

RUNS_THE_FILE = "Loading a kernel runs its file, so use only files that you trust."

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


def describe(launch: Launch) -> str:
    function = launch.function
    grid = str([axis.size for axis in function.grid]) if function.grid else ""
    tensors = (f"{t.name}={t.dtype}[{','.join(map(str, t.shape))}]" for t in function.parameters)
    constants = (
        f"{name}={value!r}" for name, value in launch.arguments.items() if isinstance(value, int | float | str)
    )
    return f"{function.name}{grid}({', '.join([*tensors, *constants])})"


def distinct_launches(launches: Iterable[Launch], by_values: bool = False) -> list[Launch]:
    """One launch for each different trace, or for each different trace and input."""

    def is_same(left: Launch, right: Launch) -> bool:
        if left.function.name != right.function.name or first_difference(left.function, right.function):
            return False
        pairs = zip(left.input_arrays(), right.input_arrays(), strict=True) if by_values else ()
        return all(mine.tobytes() == theirs.tobytes() for mine, theirs in pairs)

    distinct: list[Launch] = []
    for launch in launches:
        if not any(is_same(other, launch) for other in distinct):
            distinct.append(launch)
    return distinct


def report_script_failure(found: Found) -> None:
    if found.script_failure:
        warn("running the file gave this error; going on with the launches that it made", found.script_failure)


def one_launch(selector: Selector, flags: Flags, number: int | None, keeps_values: bool = False) -> Launch:
    """An error in any kernel is raised, even if the script caught it."""
    found = load(selector, flags, keeps_values)
    if found.broken:
        raise found.broken[0].error
    report_script_failure(found)
    launches = distinct_launches(found.launches, by_values=keeps_values)
    if number is None and len(launches) == 1:
        return launches[0]
    if number is not None and number <= len(launches):
        return launches[number - 1]
    choices = "".join(
        f"\n  {at}. {describe(launch)}{f' at {launch.site}' if launch.site else ''}"
        for at, launch in enumerate(launches, 1)
    )
    raise click.UsageError(
        f"{selector.path} has these launches:{choices}\n"
        f"Pick one with --launch NUMBER, or a kernel with {selector.path}::NAME."
    )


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
