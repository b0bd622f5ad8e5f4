"""`nki-roundtrip simulate`."""

from __future__ import annotations

import functools
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import click
import numpy as np

from nki_roundtrip.cli import options
from nki_roundtrip.cli.reporting import warn
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Function, Instruction, walk
from penguin_ir.affine import Var
from penguin_ir.analysis.bounds import describe_iteration
from penguin_ir.dtypes import Array


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("target", type=options.TARGET)
@options.kernel_flags
@options.launch_option
@click.option("--watch", multiple=True, metavar="NAME", help="Show this variable's tile each time that it is written.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the outputs in this .npz file.",
)
def simulate(target: Selector, flags: Flags, number: int | None, watch: tuple[str, ...], output: Path | None) -> None:
    """Run a kernel, and summarise or save its outputs."""
    options.refuse_to_overwrite(output, target)
    launch = options.one_launch(target, flags, number, keeps_values=True)
    _require_written(launch.function, watch)
    watchers = {name: functools.partial(_show, name) for name in watch}
    outputs = outputs_of(launch.function, launch.input_arrays(), watch=watchers)
    if not outputs:
        warn(f"`{launch.function.name}` returns no tensor and writes no argument")
    if output is not None:
        with options.replacing(output) as stream:
            _save(stream, outputs)
    for name, array in outputs.items():
        click.echo(f"{name}: {_summary(array)}")


def _save(stream: IO[bytes], outputs: Mapping[str, Array]) -> None:
    # Not `np.savez`, whose own keywords a tensor's name could clash with.
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in outputs.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, _in_numpy_type(array), allow_pickle=False)


def _in_numpy_type(array: Array) -> Array:
    """float32 holds every bfloat16 and float8 value exactly, and numpy alone can read it."""
    return array if array.dtype.type.__module__ == "numpy" else array.astype(np.float32)


def _require_written(function: Function, names: tuple[str, ...]) -> None:
    instructions = (statement for statement in walk(function.body) if isinstance(statement, Instruction))
    written = dict.fromkeys(access.tensor.name for instruction in instructions for access in instruction.written())
    for name in names:
        if name not in written:
            raise click.UsageError(
                f"`{function.name}` writes no tile named `{name}`. Watch one of: {', '.join(written)}."
            )


def _show(name: str, point: Mapping[Var, int], tile: Array) -> None:
    click.echo(f"{name}{describe_iteration(point)}: {_summary(tile)}\n{_in_numpy_type(tile)}")


def _summary(array: Array) -> str:
    values = _in_numpy_type(array)
    finite = values[np.isfinite(values)]
    parts = [f"{array.dtype}[{','.join(map(str, array.shape))}]"]
    if finite.size:
        parts.append(
            f"min {float(finite.min()):.6g}  max {float(finite.max()):.6g}  mean {finite.mean(dtype=np.float64):.6g}"
        )
    parts += [
        f"{count} {kind}"
        for kind, count in (("NaN", np.isnan(values).sum()), ("infinite", np.isinf(values).sum()))
        if count
    ]
    return "  ".join(parts)
