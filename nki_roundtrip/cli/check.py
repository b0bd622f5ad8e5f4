"""`nki-roundtrip check`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from nki_roundtrip.cli import options
from nki_roundtrip.cli.reporting import USER_ERROR, report, warn
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector, loaded
from nki_roundtrip.roundtrip import RoundTripError, check_launch
from penguin_ir import KernelError

_IMPORTS_NKI = re.compile(rb"^\s*(import|from)\s+(neuronxcc|nki)\b", re.MULTILINE)


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("targets", nargs=-1, required=True, type=options.TARGET_OR_FOLDER)
@options.kernel_flags
def check(targets: tuple[Selector, ...], flags: Flags) -> None:
    """Check the whole round trip: same IR, same text, same simulated bits.

    Folders are searched for files that import NKI.
    """
    statuses: list[int] = []
    for target in targets:
        is_searched = target.path.is_dir()
        for selector in (
            [Selector(path, target.name) for path in _kernel_files(target.path)] if is_searched else [target]
        ):
            statuses += _check_file(selector, flags, is_searched)
    if not statuses:
        raise click.ClickException("found no kernel to check")
    click.echo(f"{statuses.count(0)} passed, {len(statuses) - statuses.count(0)} failed", err=True)
    click.get_current_context().exit(max(statuses))


def _kernel_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if (
            path.is_dir()
            and not path.is_symlink()
            and not path.name.startswith(".")
            and not (path / "pyvenv.cfg").exists()
        ):
            yield from _kernel_files(path)
        elif path.suffix == ".py" and path.is_file() and _IMPORTS_NKI.search(path.read_bytes().lstrip(b"\xef\xbb\xbf")):
            yield path


def _check_file(selector: Selector, flags: Flags, is_searched: bool) -> list[int]:
    """An exit status for each launch. A broken file does not stop the rest."""
    try:
        with loaded(selector, flags, keeps_values=True) as found:
            launches = options.distinct_launches(found)
    except Exception as error:
        if is_searched and isinstance(error, KernelError) and error.code in ("no-kernel", "unknown-kernel"):
            return []
        click.echo(f"FAIL {selector.path}")
        return [report(error)]
    return [_check(launch, selector.path) for launch in launches]


def _check(launch: Launch, path: Path) -> int:
    title = f"{path}::{options.describe(launch)}"
    try:
        outputs = check_launch(launch)
    except Exception as error:
        click.echo(f"FAIL {title}")
        status = report(error)
        return USER_ERROR if isinstance(error, RoundTripError) else status
    click.echo(f"ok   {title}")
    for name, array in outputs.items():
        if array.dtype.kind not in "iub" and np.isnan(array.astype(np.float32)).all():
            warn(f"`{name}` is all NaN, so equal values prove nothing about it")
    return 0
