"""Turns exceptions into one message and an exit status."""

from __future__ import annotations

import io
import os
import sys
import traceback
from typing import Any

import click

from nki_roundtrip import progress
from nki_roundtrip.tracing.errors import as_diagnostic
from penguin_ir import InternalError, KernelError

USER_ERROR, OUR_FAULT = 1, 3


def report(error: Exception) -> int:
    """Prints the error, and gives the exit status that it calls for."""
    diagnostic = None if isinstance(error, InternalError) else as_diagnostic(error)
    if diagnostic is not None:
        click.echo(with_headline(str(diagnostic), "red"), err=True)
        return USER_ERROR
    if isinstance(error, OSError) and error.errno:  # Such as a full disk behind standard output.
        click.secho(f"error: {error.filename or 'cannot write the output'}: {error.strerror}", fg="red", err=True)
        return USER_ERROR
    details = str(error) if isinstance(error, InternalError) else "".join(traceback.format_exception(error)).rstrip()
    click.secho(
        "internal error: this is a fault in nki-roundtrip, not in your kernel. Please report it.",
        fg="red",
        bold=True,
        err=True,
    )
    click.echo(details, err=True)
    return OUR_FAULT


def with_headline(message: str, colour: str) -> str:
    first, newline, rest = message.partition("\n")
    return click.style(first, fg=colour, bold=True) + newline + rest


def warn(message: str, cause: KernelError | None = None) -> None:
    click.secho(f"warning: {message}", fg="yellow", err=True)
    if cause is not None:
        click.echo(str(cause), err=True)


class ReportingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        progress.enabled = True
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")  # A name need not fit the terminal's encoding.
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            ctx.exit(report(error))
        finally:
            progress.enabled = False
