"""The `nki-roundtrip` command."""

from __future__ import annotations

import importlib

import click

from nki_roundtrip.cli.reporting import ReportingGroup

_COMMANDS = ("print", "check", "simulate", "run", "dump", "diff", "golden", "lint", "cost", "migrate")


class _LazyGroup(ReportingGroup):
    """Each command is in the module of its name, which is imported only when the command is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        values = vars(importlib.import_module(f"{__name__}.{cmd_name}")).values()
        return next(value for value in values if isinstance(value, click.Command) and value.name == cmd_name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nki-roundtrip")
def main() -> None:
    """Trace NKI kernels to Penguin IR, print them back as runnable NKI, and simulate them.

    TARGET is kernel.py or kernel.py::name. Loading a kernel runs its file, so use only files that you trust.

    Exit status: 0 fine, 1 a difference or an error in the kernel, 2 wrong usage, 3 a fault in this tool.
    """
