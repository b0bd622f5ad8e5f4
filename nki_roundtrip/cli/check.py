"""`nki-roundtrip check`."""

from __future__ import annotations

from pathlib import Path

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import describe, distinct_launches, report_script_failure
from nki_roundtrip.cli.reporting import USER_ERROR, report, warn
from nki_roundtrip.goldens.values import doubts_about
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.folders import each_file, means_no_kernel
from nki_roundtrip.loading.targets import Selector, load
from nki_roundtrip.roundtrip import RoundTripError, check_launch


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("targets", nargs=-1, required=True, type=options.TARGET_OR_FOLDER)
@options.kernel_flags
@options.nki_version_option
def check(targets: tuple[Selector, ...], flags: Flags) -> None:
    """Check the whole round trip: same IR, same text, same simulated bits.

    Folders are searched for files that import NKI. A launch on nothing but zeros gets seeded values instead.
    """
    statuses: list[int] = []
    for selector, is_searched in each_file(targets):
        statuses += _check_file(selector, flags, is_searched)
    if not statuses:
        raise click.ClickException("found no kernel to check")
    click.echo(f"{statuses.count(0)} passed, {len(statuses) - statuses.count(0)} failed", err=True)
    click.get_current_context().exit(max(statuses))


def _check_file(selector: Selector, flags: Flags, is_searched: bool) -> list[int]:
    """An exit status for each launch. A broken file does not stop the rest."""
    try:
        found = load(selector, flags, keeps_values=True)
    except Exception as error:
        return [] if is_searched and means_no_kernel(error) else [_fail(str(selector.path), error)]
    report_script_failure(found)
    statuses = [_check(launch, selector.path) for launch in distinct_launches(found.launches)]
    return statuses + [_fail(f"{selector.path}::{kernel.__name__}", error) for kernel, error in found.broken]


def _fail(title: str, error: Exception) -> int:
    click.echo(f"FAIL {title}")
    status = report(error)
    return USER_ERROR if isinstance(error, RoundTripError) else status


def _check(launch: Launch, path: Path) -> int:
    title = f"{path}::{describe(launch)}"
    try:
        outputs = check_launch(launch.seeded_if_blank())
    except Exception as error:
        return _fail(title, error)
    click.echo(f"ok   {title}")
    for doubt in doubts_about(outputs):
        warn(doubt)
    return 0
