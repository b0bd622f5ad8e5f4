"""`nki-roundtrip run`."""

from __future__ import annotations

import runpy
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.reporting import report, warn
from nki_roundtrip.launch import handling_launches
from nki_roundtrip.loading import scripts
from nki_roundtrip.running import Launcher
from nki_roundtrip.tracing.errors import as_diagnostic
from penguin_ir import InternalError


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--roundtrip", is_flag=True, help="Print and re-trace every launch, and run the re-traced kernel.")
@options.dialect_option
@options.nki_version_option
@click.option("-m", "is_module", is_flag=True, help="Take SCRIPT as the name of a module, as `python -m` does.")
@click.argument("script")
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run(roundtrip: bool, dialect: str | None, is_module: bool, script: str, args: tuple[str, ...]) -> None:
    """Run unmodified Python, with its kernels on the simulator."""
    if not is_module and not Path(script).is_file():
        raise click.UsageError(f"there is no file {script}")
    launcher = Launcher(roundtrip, dialect)
    environment = (
        scripts.python_environment([Path.cwd()], [script, *args])
        if is_module
        else scripts.script_environment(Path(script), args)
    )
    with environment, handling_launches(launcher):
        status, uncaught = _exit_status(lambda: _start(script, is_module))
    for error in {str(error): error for error in launcher.errors if error is not uncaught}.values():
        if diagnostic := None if isinstance(error, InternalError) else as_diagnostic(error):
            warn("the script caught this error from a kernel", diagnostic)
        else:
            status = report(error)
    if roundtrip:
        click.echo(f"{launcher.round_trips} launches round-tripped", err=True)
    click.get_current_context().exit(status)


def _start(script: str, is_module: bool) -> None:
    if is_module:
        _require_module(script)
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    else:
        scripts.execute(scripts.new_module(Path(script), as_main=True))


def _require_module(name: str) -> None:
    """Goes one package at a time, so that an import that fails inside one is not taken for a wrong name."""
    parts = name.split(".")
    is_package = True
    for count in range(1, len(parts) + 1):
        found = find_spec(".".join(parts[:count])) if is_package and all(parts) else None
        if found is None:
            raise click.UsageError(f"there is no module {name}")
        is_package = found.submodule_search_locations is not None
    if is_package and find_spec(f"{name}.__main__") is None:
        raise click.UsageError(f"{name} is a package with no __main__.py; name a module in it")


def _exit_status(start: Callable[[], None]) -> tuple[int, Exception | None]:
    try:
        start()
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            click.echo(stop.code, err=True)
            return 1, None
        return int(stop.code or 0), None
    except (click.UsageError, BrokenPipeError):
        raise
    except Exception as error:
        return report(error), error
    return 0, None
