"""`nki-roundtrip migrate`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import describe
from nki_roundtrip.cli.reporting import warn
from nki_roundtrip.cli.writing import refuse_to_overwrite, replacing
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@click.option(
    "--line-length",
    type=click.IntRange(min=20),
    help="Wrap the ported kernels with black. Default: one instruction a line.",
)
@click.option("-o", "--output", required=True, type=options.OUTPUT, help="The new file.")
@click.option("--force", is_flag=True, help="Replace the new file if it exists.")
def migrate(target: Selector, flags: Flags, line_length: int | None, output: Path, force: bool) -> None:
    """Copy a Beta 1 file, with its kernels ported to today's NKI and checked by simulation.

    A ported kernel is specialised to the shapes and constants that it was launched with, and asserts them on entry.
    """
    from nki_roundtrip.porting import migration  # libcst is slow to import, and `--help` imports every command.

    refuse_to_overwrite(output, target)
    if output.is_file() and not force:  # A migrated file is edited by hand afterwards.
        raise click.UsageError(f"{output} exists; write to another file, or pass --force to replace it.")
    if not os.access(output.parent, os.W_OK):
        raise click.ClickException(f"cannot write in {output.parent}, where the new file must first be run")
    done = migration.migrate(target, flags, output.parent, line_length)
    with replacing(output) as stream:
        stream.write(done.source)
    if done.script_failure:
        warn("the old file fails too, so host code after this was not checked", done.script_failure)
    for launch, agreement in done.agreement:
        click.echo(f"{describe(launch)}: {agreement}", err=True)
    for warning in done.warnings:
        warn(warning)
    chips = " and ".join(sorted({launch.function.target.name for launch, _ in done.agreement}))
    click.echo(f"wrote {output}, for {chips}. Its kernels take only these shapes and constants.", err=True)
