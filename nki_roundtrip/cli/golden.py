"""`nki-roundtrip golden`."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from nki_roundtrip.cli import options
from nki_roundtrip.cli.launches import describe, distinct_launches, report_script_failure
from nki_roundtrip.cli.reporting import USER_ERROR, report, warn
from nki_roundtrip.cli.writing import echo_diff
from nki_roundtrip.goldens.judge import Judge
from nki_roundtrip.goldens.slots import Slots
from nki_roundtrip.goldens.store import Golden, Owner, goldens_in, is_golden
from nki_roundtrip.launch import Launch
from nki_roundtrip.loading import release
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.folders import kernel_files, means_no_kernel
from nki_roundtrip.loading.targets import Selector, load
from penguin_ir import KernelError

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(epilog=options.RUNS_THE_FILE)
@click.argument("paths", nargs=-1, required=True, type=options.TARGET_OR_FOLDER)
@click.option("--dir", "folder", type=_FOLDER, default="golden", show_default=True, help="Where the goldens are kept.")
@click.option(
    "--root",
    type=_FOLDER,
    help="The folder whose layout the goldens mirror. Default: the nearest that holds both a kernel and --dir.",
)
@click.option("--update", is_flag=True, help="Write the goldens that are missing or would fail.")
@click.option("--prune", is_flag=True, help="With --update, delete the goldens whose kernels are gone.")
@click.option("--exact", is_flag=True, help="Compare the printed text too, so that a new name counts as a change.")
@click.option(
    "--nki-version",
    type=options.Parsed("release", release.parse),
    help="The NKI release whose values to record. Default: each golden's own, and the newest for a new one.",
)
@options.kernel_flags
def golden(
    paths: tuple[Selector, ...],
    folder: Path,
    root: Path | None,
    update: bool,
    prune: bool,
    exact: bool,
    nki_version: release.Release | None,
    flags: Flags,
) -> None:
    """Compare kernels with their golden files, or write those.

    Folders are searched for files that import NKI. Nothing is written without --update.
    """
    if prune and not update:
        raise click.UsageError("--prune deletes files, so it needs --update.")
    for selector in paths:
        if root is not None and not selector.path.resolve().is_relative_to(root.resolve()):
            raise click.UsageError(f"{selector.path} is not inside --root {root}.")
    run = _Run(folder, root, flags, Judge(update, exact, nki_version), prune)
    for selector, is_searched in run.files(paths):
        run.judge_file(selector, is_searched)
    if run.counts.keys() <= {"skipped"} and not all(path.is_file() and is_golden(path) for path, _ in paths):
        raise click.ClickException("found no kernel to compare")
    run.summarise()
    click.get_current_context().exit(run.status)


class _Run:
    def __init__(self, folder: Path, root: Path | None, flags: Flags, judge: Judge, prune: bool) -> None:
        self.folder, self.root, self.flags, self.judge, self.prune = folder, root, flags, judge, prune
        self.counts: Counter[str] = Counter()
        self.status = 0
        self.claimed: set[Path] = set()
        goldens = list(goldens_in(folder))
        self.slots = Slots(goldens)
        self.by_source: dict[Path, list[Golden]] = defaultdict(list)
        for each in goldens:
            if (owner := each.owner) and owner.test is None:
                self.by_source[owner.source].append(each)

    def _folder_for(self, source: Path) -> Path:
        root = self.root.resolve() if self.root else os.path.commonpath([source.parent, self.folder.resolve()])
        return self.folder / source.parent.relative_to(root)

    def files(self, paths: Sequence[Selector]) -> Iterator[tuple[Selector, bool]]:
        """Each once. Files that are gone come last, as one that has moved may claim their goldens."""
        found: dict[tuple[Path, str | None], tuple[Selector, bool]] = {}
        for path, name in paths:
            files = [path]
            if is_searched := path.is_dir():
                inside = path.resolve()
                recorded = [path / s.relative_to(inside) for s in self.by_source if s.is_relative_to(inside)]
                files = sorted({*kernel_files(path), *recorded})
                if inside in (goldens := self.folder.resolve()).parents:  # Even a golden that has lost its record.
                    files = [file for file in files if goldens not in file.resolve().parents]
            for file in files:
                if not is_golden(file) and (file.resolve(), name) not in found:
                    found[file.resolve(), name] = Selector(file, name), is_searched
        yield from sorted(found.values(), key=lambda item: not item[0].path.exists())

    def judge_file(self, selector: Selector, is_searched: bool) -> None:
        """A broken file does not stop the rest, and its goldens are not orphans."""
        is_complete = not selector.path.exists() or self._judge_launches(selector, is_searched)
        if selector.name is not None or self.flags != Flags():
            return
        source = selector.path.resolve()
        for unclaimed in self.by_source.get(source, ()):
            # One that is kept elsewhere belongs to another --dir inside this one, such as golden/trn2.
            is_elsewhere = source.exists() and unclaimed.module.parent != self._folder_for(source)
            if unclaimed.module in self.claimed or is_elsewhere:
                continue
            if is_complete:
                self._orphan(unclaimed, selector.path)
            else:
                self._note(
                    "failed", f"FAIL {unclaimed.module}: {selector.path} failed before it gave this kernel", USER_ERROR
                )

    def _judge_launches(self, selector: Selector, is_searched: bool) -> bool:
        """Whether every launch that the file makes has been seen."""
        try:
            found = load(selector, self.flags, keeps_values=True)
        except Exception as error:
            code = error.code if isinstance(error, KernelError) else None
            is_library = code == "missing-arguments" and error.__cause__ is None
            if is_searched and is_library:
                self._note("skipped", f"skip {selector.path}: it launches none of its kernels")
            elif not (is_searched and means_no_kernel(error)):
                self._fail(str(selector.path), error)
            return is_library or code == "no-kernel"
        report_script_failure(found)
        by_name: dict[str, list[Launch]] = defaultdict(list)
        for launch in distinct_launches(found.launches):
            by_name[launch.function.name].append(launch)
        source = selector.path.resolve()
        folder = self._folder_for(source)
        for name, launches in by_name.items():
            stem = name if name == source.stem else f"{source.stem}.{name}"
            goldens = self.slots.assign([launch.function for launch in launches], folder, stem)
            for launch, assigned in zip(launches, goldens, strict=True):
                self._judge(f"{selector.path}::{describe(launch)}", launch, assigned, Owner(source))
        for kernel, failure in found.broken:
            self._fail(f"{selector.path}::{kernel.__name__}", failure)
        return not found.broken and found.script_failure is None

    def _judge(self, title: str, launch: Launch, assigned: Golden, owner: Owner) -> None:
        self.claimed.add(assigned.module)
        try:
            verdict = self.judge(launch, assigned, owner)
        except Exception as error:
            self._fail(title, error)
            return
        if verdict.is_written:
            self._note("written", f"wrote {assigned.module}: {verdict.problem}")
        elif verdict.passes:
            self._note("passed", f"ok   {title}")
        else:
            self._note("different", f"FAIL {title}: {verdict.problem}", USER_ERROR)
            echo_diff(verdict.details, indent="  ")
        for doubt in verdict.doubts:
            warn(doubt)

    def _orphan(self, orphan: Golden, source: Path) -> None:
        reason = f"{source} {'no longer launches its kernel' if source.exists() else 'is gone'}"
        if not self.prune:
            self._note("orphaned", f"orphan {orphan.module}: {reason}", 0 if self.judge.update else USER_ERROR)
            return
        try:
            orphan.delete()
        except OSError as error:
            self._note("failed", f"FAIL cannot delete {orphan.module}: {error.strerror}", USER_ERROR)
        else:
            self._note("deleted", f"deleted {orphan.module}: {reason}")

    def _fail(self, title: str, error: Exception) -> None:
        self._note("failed", f"FAIL {title}")
        self.status = max(self.status, report(error))

    def _note(self, outcome: str, line: str, status: int = 0) -> None:
        click.echo(line)
        self.counts[outcome] += 1
        self.status = max(self.status, status)

    def summarise(self) -> None:
        counts = self.counts
        totals = {"passed": counts["passed"], "failed": counts["failed"] + counts["different"]}
        totals |= {
            outcome: counts[outcome] for outcome in ("written", "orphaned", "deleted", "skipped") if counts[outcome]
        }
        click.echo(", ".join(f"{count} {outcome}" for outcome, count in totals.items()), err=True)
        if counts["different"]:
            click.echo("To accept the changes, run again with --update.", err=True)
        if counts["orphaned"]:
            click.echo("To delete the orphans, run again with --update --prune.", err=True)
