"""`nki-roundtrip simulate`."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.arrays import saving, summary
from nki_roundtrip.cli.launches import one_launch
from nki_roundtrip.cli.reporting import warn
from nki_roundtrip.cli.watching import Watcher, require_written
from nki_roundtrip.cli.writing import refuse_to_overwrite
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from nki_roundtrip.roundtrip import outputs_of
from nki_roundtrip.tracing.cores import as_written
from penguin_ir import KernelError
from penguin_ir.dtypes import Array


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@options.launch_option
@options.nki_version_option
@click.option("--watch", multiple=True, metavar="NAME", help="Show this variable's tile each time that it is written.")
@click.option(
    "--save-watched", type=options.OUTPUT, help="Save the watched tiles in this .npz file, and show only summaries."
)
@click.option("--stop-at-nan", is_flag=True, help="Stop at the first instruction that writes a NaN.")
@click.option("--stop-at-inf", is_flag=True, help="Stop at the first instruction that writes an infinity.")
@click.option("-o", "--output", type=options.OUTPUT, help="Save the outputs in this .npz file.")
def simulate(
    target: Selector,
    flags: Flags,
    number: int | None,
    watch: tuple[str, ...],
    save_watched: Path | None,
    stop_at_nan: bool,
    stop_at_inf: bool,
    output: Path | None,
) -> None:
    """Run a kernel, and summarise or save its outputs."""
    if save_watched and not watch:
        raise click.UsageError("--save-watched has nothing to save. Name a tile with --watch.")
    if str(save_watched) == "-":
        raise click.UsageError("--save-watched needs a file, as the summaries go to standard output.")
    if save_watched and output and save_watched.resolve() == output.resolve():
        raise click.UsageError("--save-watched and --output name the same file.")
    for path in (output, save_watched):
        refuse_to_overwrite(path, target)
    watcher = Watcher(watch, stop_at_nan, stop_at_inf) if watch or stop_at_nan or stop_at_inf else None
    with as_written() if watcher else nullcontext():
        launch = one_launch(target, flags, number, keeps_values=True)
        require_written(launch.function, watch)
    outputs = _run_saving(launch, watcher, save_watched) if watcher and save_watched else _run(launch, watcher)
    if not outputs:
        warn(f"`{launch.function.name}` returns no tensor and writes no argument")
    if output is not None:
        with saving(output) as save:
            for name, array in outputs.items():
                save(name, array)
    for name, array in outputs.items():
        click.echo(f"{name}: {summary(array)}", err=str(output) == "-")


def _run(launch: Launch, watcher: Watcher | None) -> dict[str, Array]:
    return outputs_of(launch.function, launch.input_arrays(), after_write=watcher)


def _run_saving(launch: Launch, watcher: Watcher, path: Path) -> dict[str, Array]:
    """The tiles are kept even if the kernel fails, which is when they are most wanted."""
    with saving(path) as watcher.save:
        try:
            return _run(launch, watcher)
        except KernelError as error:
            failure = error
    raise failure
