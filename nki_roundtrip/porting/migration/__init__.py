"""Writes a copy of a Beta 1 file for today's NKI, and checks it by running both."""

from __future__ import annotations

import dataclasses
import functools
import linecache
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nki_roundtrip.launch import Launch
from nki_roundtrip.loading import scripts
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Found, Selector, load
from nki_roundtrip.porting import port
from nki_roundtrip.porting.migration.bodies import Body
from nki_roundtrip.porting.migration.checking import compare
from nki_roundtrip.porting.migration.editing import Editor
from nki_roundtrip.porting.migration.guards import Guards
from nki_roundtrip.porting.migration.reading import UserFile
from nki_roundtrip.tracing.errors import as_diagnostic
from penguin_ir import Dialect, KernelError, walk
from printer.names import Names


class Migration(NamedTuple):
    source: bytes
    agreement: list[tuple[Launch, str]]
    warnings: list[str]
    script_failure: KernelError | None


def migrate(selector: Selector, flags: Flags, folder: Path, line_length: int | None = None) -> Migration:
    """The new file is run from `folder`, where it is going to be."""
    guards: dict[int, Guards] = {}

    def guard(launch: Launch) -> None:
        if launch.kernel.frontend.dialect is not Dialect.beta1:
            problem = f"`{launch.kernel.__name__}` is already written for today's NKI"
            fix = "migrate a file that imports neuronxcc.nki"
            raise KernelError("cannot-port", problem, fix, launch.kernel.definition)
        guards[id(launch)] = Guards(launch)

    old = load(selector, flags, keeps_values=True, before_tracing=guard)
    if old.broken:
        raise old.broken[0].error
    file = UserFile(os.path.abspath(selector.path), selector.path.read_bytes())
    by_definition = defaultdict(list)
    for launch in old.launches:
        by_definition[file.definition_of(launch.kernel)].append(guards[id(launch)])
    comments, names = file.comments(), Names(file.names(), ())
    bodies = {node: Body(launches, comments, names, line_length) for node, launches in by_definition.items()}
    sites = defaultdict(set)
    for launch in old.launches:
        if launch.function.grid and (call := file.call_at(launch.site)):
            sites[call].add(bodies[file.definition_of(launch.kernel)])
    survey = Editor(bodies, sites, ())  # A kernel's signature depends on launches that come after it.
    file.tree.visit(survey)
    editor = Editor(bodies, sites, survey.given_grid)
    module = file.tree.visit(editor)
    source = module.bytes
    grid = flags.grid and (next(iter(bodies.values())).cores,)
    new_flags = dataclasses.replace(flags, grid=grid, target=old.launches[0].function.target)
    new = _launches_of(source, selector, new_flags, folder, old)
    agreement = [(before, compare(before, after)) for before, after in zip(old.launches, new, strict=True)]
    return Migration(
        source, agreement, list(_warnings(editor, old.launches, file.comments_missing_from(module))), old.script_failure
    )


def _warnings(editor: Editor, launches: list[Launch], lost_comments: list[int]) -> Iterator[str]:
    sources = (statement.source for launch in launches for statement in walk(launch.function.body))
    inlined = {call.code.co_name for source in sources if source for call in source.stack()}
    if names := ", ".join(f"`{name}`" for name in editor.unported if name not in inlined):
        yield f"not launched, so not ported, and now starting with `assert False`: {names}"
    if lines := ", ".join(map(str, lost_comments)):
        yield f"no instruction is left for the comments on these lines, so only the old file has them: {lines}"
    if editor.drops_timing:
        yield "today's NKI has no nki.benchmark or nki.profile, so those launches are now plain ones"


@contextmanager
def _draft_file(source: bytes, folder: Path) -> Iterator[Path]:
    """Closed before it is given out, as Windows cannot open a `NamedTemporaryFile` a second time."""
    descriptor, name = tempfile.mkstemp(dir=folder, prefix="migrated_", suffix=".py")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(source)
        yield Path(name)
    finally:
        os.unlink(name)


def _launches_of(source: bytes, selector: Selector, flags: Flags, folder: Path, old: Found) -> list[Launch]:
    """Runs the new file, which must get as far as the old one did."""
    # The old file's environment has the modules beside it.
    with _draft_file(source, folder) as draft, scripts.script_environment(selector.path):
        try:
            new = load(Selector(draft, selector.name), flags, keeps_values=True)
        except KernelError as error:
            new = Found([], [], error)
        for before, after in zip(old.launches, new.launches, strict=False):
            if isinstance(after.kernel.func, functools.partial):
                problem = "a kernel that was given a computed grid earlier cannot be simulated from here"
                raise KernelError("cannot-port", problem, "write the grid in this call", before.site)
        failure = as_diagnostic(new.broken[0].error) if new.broken else new.script_failure
        if len(new.launches) == len(old.launches) and not new.broken and (old.script_failure or not failure):
            return new.launches
        for launch in old.launches if new.broken else ():
            port(launch.function, Dialect.nki)  # If a kernel is at fault, this names the line in the old file.
        problem = f"makes {len(new.launches)} launches in place of {len(old.launches)}"
        if failure:
            line = linecache.getline(*failure.location).strip() if failure.location else ""
            problem = f"fails{f' at `{line}`' * bool(line)}: {failure.message}"
    fix = "change the old file so that its host code needs nothing else from Beta 1, then migrate it again"
    raise KernelError("cannot-port", f"once migrated, this file {problem}", fix, old.launches[0].kernel.definition)
