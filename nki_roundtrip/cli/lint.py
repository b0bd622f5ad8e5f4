"""`nki-roundtrip lint`."""

from __future__ import annotations

import json
from typing import Any

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.reporting import USER_ERROR, report, with_headline
from nki_roundtrip.linting import as_finding, lint_file
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.folders import each_file, means_no_kernel
from nki_roundtrip.loading.targets import Selector
from penguin_ir import KernelError
from penguin_ir.lint import Finding
from penguin_ir.lint.findings import reported

_COLOURS = {"error": "red", "warning": "yellow"}


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("targets", nargs=-1, required=True, type=options.TARGET_OR_FOLDER)
@options.kernel_flags
@click.option("--values", "with_values", is_flag=True, help="Also simulate, and check indices and values.")
@click.option("--json", "as_json", is_flag=True, help="Write a JSON list of the findings.")
def lint(targets: tuple[Selector, ...], flags: Flags, with_values: bool, as_json: bool) -> None:
    """Report what will fail, or be undefined, on the device.

    Only errors change the exit status. Folders are searched for files that import NKI.
    The comment `# nki-roundtrip: ignore[CODE]` silences a line.
    """
    findings: list[Finding] = []
    files = status = 0
    for selector, is_searched in each_file(targets):
        try:
            found = _lint(selector, flags, with_values, is_searched)
        except Exception as error:  # A fault of ours in one file does not cost the findings of the others.
            status, found = max(status, report(error)), []
        files += found is not None
        findings += found or ()
    if not files:
        raise click.ClickException("found no kernel to lint")
    findings = reported(findings)
    if as_json:
        click.echo(json.dumps(list(map(_record, findings)), indent=2))
    else:
        for each in findings:
            click.echo(with_headline(str(each), _COLOURS[each.severity]))
    errors = sum(each.severity == "error" for each in findings)
    counts = _counted(errors, "error"), _counted(len(findings) - errors, "warning"), _counted(files, "file")
    click.echo("{} and {} in {}".format(*counts), err=True)
    click.get_current_context().exit(max(status, USER_ERROR * bool(errors)))


def _lint(selector: Selector, flags: Flags, with_values: bool, is_searched: bool) -> list[Finding] | None:
    """None for a file that a search found, and that has no kernel."""
    try:
        return lint_file(selector, flags, with_values)
    except KernelError as error:
        return None if is_searched and means_no_kernel(error) else [as_finding(error)]


def _record(found: Finding) -> dict[str, Any]:
    file, line = found.location or (None, None)
    fields = {"code": found.code, "severity": found.severity, "file": file, "line": line, "message": found.message}
    return fields | {"fix": found.fix, "called_from": [{"file": file, "line": line} for file, line in found.calls]}


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
