"""`nki-roundtrip print`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from nki_roundtrip.api import port, to_source
from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import one_launch
from nki_roundtrip.cli.writing import refuse_to_overwrite, replacing
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from nki_roundtrip.roundtrip import retrace


@click.command("print", epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@options.launch_option
@options.dialect_option
@click.option(
    "--line-length",
    type=click.IntRange(min=1),
    help="Wrap lines with black. Default: one instruction a line.",
)
@click.option(
    "--verify/--no-verify",
    default=True,
    help="Check that the text traces back to the same IR. On by default.",
)
@click.option("-o", "--output", type=options.OUTPUT, help="Write to this file.")
def print_(
    target: Selector,
    flags: Flags,
    number: int | None,
    dialect: str | None,
    line_length: int | None,
    verify: bool,
    output: Path | None,
) -> None:
    """Print a kernel as a runnable module."""
    refuse_to_overwrite(output, target)
    function = port(one_launch(target, flags, number).function, dialect)
    text = to_source(function, line_length=line_length)
    if verify:
        retrace(function, text)
    if output is not None:
        with replacing(output) as stream:
            stream.write(text.encode())
    elif sys.stdout.isatty():
        click.echo(_highlighted(text), nl=False)
    else:
        click.echo(text.encode(), nl=False)


def _highlighted(text: str) -> str:
    from pygments import highlight  # Only a terminal needs it.
    from pygments.formatters import TerminalFormatter
    from pygments.lexers import PythonLexer

    return str(highlight(text, PythonLexer(), TerminalFormatter()))
