"""Names the launches that a file makes, and picks those that a command works on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

import click

from nki_roundtrip.cli.reporting import warn
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Found, Selector, load
from penguin_ir.analysis.duplicates import originals


def describe(launch: Launch) -> str:
    function = launch.function
    grid = str([axis.size for axis in function.grid]) if function.grid else ""
    tensors = (f"{t.name}={t.dtype}[{','.join(map(str, t.shape))}]" for t in function.parameters)
    constants = (
        f"{name}={value!r}" for name, value in launch.arguments.items() if isinstance(value, int | float | str)
    )
    return f"{function.name}{grid}({', '.join([*tensors, *constants])})"


def distinct_launches(launches: Sequence[Launch], by_values: bool = False) -> list[Launch]:
    """One launch for each different trace, or for each different trace and input."""
    original = originals([launch.function for launch in launches])
    repeats = Counter(original.values())
    distinct: dict[Hashable, Launch] = {}
    for launch in launches:
        arrays = launch.input_arrays() if by_values and repeats[original[launch.function]] > 1 else ()
        values = (array.tobytes() for array in arrays)
        distinct.setdefault((launch.function.name, original[launch.function], *values), launch)
    return list(distinct.values())


def report_script_failure(found: Found) -> None:
    if found.script_failure:
        warn("running the file gave this error; going on with the launches that it made", found.script_failure)


def one_launch(selector: Selector, flags: Flags, number: int | None, keeps_values: bool = False) -> Launch:
    """An error in any kernel is raised, even if the script caught it."""
    found = load(selector, flags, keeps_values)
    if found.broken:
        raise found.broken[0].error
    report_script_failure(found)
    launches = distinct_launches(found.launches, by_values=keeps_values)
    if number is None and len(launches) == 1:
        return launches[0]
    if number is not None and number <= len(launches):
        return launches[number - 1]
    choices = "".join(
        f"\n  {at}. {describe(launch)}{f' at {launch.site}' if launch.site else ''}"
        for at, launch in enumerate(launches, 1)
    )
    raise click.UsageError(
        f"{selector.path} has these launches:{choices}\n"
        f"Pick one with --launch NUMBER, or a kernel with {selector.path}::NAME."
    )
