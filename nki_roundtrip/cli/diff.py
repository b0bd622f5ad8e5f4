"""`nki-roundtrip diff`."""

from __future__ import annotations

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import one_launch
from nki_roundtrip.cli.reporting import USER_ERROR, warn
from nki_roundtrip.cli.writing import echo_diff
from nki_roundtrip.goldens import values
from nki_roundtrip.goldens.changes import describe_changes
from nki_roundtrip.goldens.inputs import signatures
from nki_roundtrip.launch import Launch, hand_on_callbacks
from nki_roundtrip.loading import release
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("old", type=options.TARGET)
@click.argument("new", type=options.TARGET)
@options.kernel_flags
@click.option(
    "--launch",
    "numbers",
    type=click.IntRange(min=1),
    multiple=True,
    help="Which launch to take, if a file makes several. Give it twice for one in OLD and another in NEW.",
)
@click.option("--values", "compares_values", is_flag=True, help="Also simulate both, and say how far outputs moved.")
@options.nki_version_option
def diff(old: Selector, new: Selector, flags: Flags, numbers: tuple[int, ...], compares_values: bool) -> None:
    """Show how two kernels differ, whatever their names and formatting."""
    if len(numbers) > 2:
        raise click.UsageError("give --launch at most twice.")
    first, second = (numbers[0], numbers[-1]) if numbers else (None, None)
    left = one_launch(old, flags, first, keeps_values=compares_values)
    right = one_launch(new, flags, second, keeps_values=compares_values)
    lines = describe_changes(left.function, right.function)
    echo_diff(lines)
    if not lines:
        click.echo("the same IR", err=True)
    agrees = not compares_values or _compare_values(left, right)
    click.get_current_context().exit(0 if agrees and not lines else USER_ERROR)


def _compare_values(left: Launch, right: Launch) -> bool:
    old, new = left.function, right.function
    if signatures(old) != signatures(new):
        click.echo("the arguments differ, so values cannot be compared")
        return False
    if not left.trace.callbacks:  # A printed module has none.
        hand_on_callbacks(new, old)
    recipes, outputs, _ = values.first_run(right, release.chosen())
    agrees, lines = values.compare_versions(old, right, recipes, outputs, release.chosen())
    echo_diff([*lines, "values agree" if agrees else "values moved"])
    for doubt in values.doubts_about(outputs, recipes):
        warn(doubt)
    return agrees
