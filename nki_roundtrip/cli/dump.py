"""`nki-roundtrip dump`."""

from __future__ import annotations

from pathlib import Path

import click

from nki_roundtrip import dumping
from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import one_launch
from nki_roundtrip.cli.writing import refuse_to_overwrite, replacing
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from nki_roundtrip.tracing.cores import as_written
from penguin_ir import KernelError

_SUFFIXES = {".json": "json", ".dot": "dot", ".gv": "dot", ".html": "html", ".htm": "html"}


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@options.launch_option
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(dumping.FORMATS)),
    help="Default: what the output file's suffix says, or else text.",
)
@click.option("--focus", metavar="NAME", help="Keep only what this tensor depends on.")
@click.option("-o", "--output", type=options.OUTPUT, help="Write to this file.")
def dump(
    target: Selector, flags: Flags, number: int | None, kind: str | None, focus: str | None, output: Path | None
) -> None:
    """Show a kernel's IR and its dataflow graph."""
    refuse_to_overwrite(output, target)
    with as_written():
        function = one_launch(target, flags, number).function
    try:
        text = dumping.dump(function, kind or _SUFFIXES.get(output.suffix.lower() if output else "", "text"), focus)
    except KernelError as error:
        if error.code != "unknown-tensor":
            raise
        raise click.UsageError(f"{error.message}; {error.fix}.") from None
    with replacing(output or Path("-")) as stream:
        stream.write(text.encode())
