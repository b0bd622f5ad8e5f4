"""`nki-roundtrip check`."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from nki_roundtrip.cli import options
from nki_roundtrip.cli.reporting import USER_ERROR, report, warn
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.scripts import keeping_environment_variables
from nki_roundtrip.loading.targets import Selector, load
from nki_roundtrip.roundtrip import RoundTripError, check_launch
from nki_roundtrip.tracing.arguments import Spec
from penguin_ir import KernelError

_IMPORTS_NKI = re.compile(rb"(^|\r|\xef\xbb\xbf)\s*(import|from)\s+(neuronxcc|nki)\b", re.MULTILINE)


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("targets", nargs=-1, required=True, type=options.TARGET_OR_FOLDER)
@options.kernel_flags
@options.nki_version_option
def check(targets: tuple[Selector, ...], flags: Flags) -> None:
    """Check the whole round trip: same IR, same text, same simulated bits.

    Folders are searched for files that import NKI. A launch on nothing but zeros gets seeded values instead.
    """
    statuses: list[int] = []
    for target in targets:
        is_searched = target.path.is_dir()
        for path in _kernel_files(target.path) if is_searched else [target.path]:
            with keeping_environment_variables():
                statuses += _check_file(Selector(path, target.name), flags, is_searched)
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
        elif path.suffix == ".py" and path.is_file() and _IMPORTS_NKI.search(path.read_bytes()):
            yield path


def _check_file(selector: Selector, flags: Flags, is_searched: bool) -> list[int]:
    """An exit status for each launch. A broken file does not stop the rest."""
    try:
        found = load(selector, flags, keeps_values=True)
    except Exception as error:
        if is_searched and isinstance(error, KernelError) and error.code in ("no-kernel", "unknown-kernel"):
            return []
        return [_fail(str(selector.path), error)]
    options.report_script_failure(found)
    statuses = [_check(launch, selector.path) for launch in options.distinct_launches(found.launches)]
    return statuses + [_fail(f"{selector.path}::{kernel.__name__}", error) for kernel, error in found.broken]


def _fail(title: str, error: Exception) -> int:
    click.echo(f"FAIL {title}")
    status = report(error)
    return USER_ERROR if isinstance(error, RoundTripError) else status


def _seeded_if_blank(launch: Launch) -> Launch:
    """A printed module launches on zeros, where most wrong kernels would agree with the right one."""
    if any(array.any() for array in launch.input_arrays()):
        return launch
    seeded = copy.copy(launch)
    seeded.trace = launch.trace._replace(tensors=[Spec(t.shape, t.dtype) for t in launch.function.parameters])
    return seeded


def _check(launch: Launch, path: Path) -> int:
    title = f"{path}::{options.describe(launch)}"
    try:
        outputs = check_launch(_seeded_if_blank(launch))
    except Exception as error:
        return _fail(title, error)
    click.echo(f"ok   {title}")
    for name, array in outputs.items():
        if array.dtype.kind not in "iub" and np.isnan(array.astype(np.float32)).all():
            warn(f"`{name}` is all NaN, so equal values prove nothing about it")
    return 0
