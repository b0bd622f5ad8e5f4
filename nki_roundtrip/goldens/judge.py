"""Compares one launch with its golden, or brings the golden up to date."""

from __future__ import annotations

import dataclasses
import difflib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import printer
from nki_roundtrip.goldens import values
from nki_roundtrip.goldens.changes import describe_changes
from nki_roundtrip.goldens.fingerprint import take_fingerprints
from nki_roundtrip.goldens.inputs import signatures
from nki_roundtrip.goldens.record import Record
from nki_roundtrip.goldens.store import Golden, Owner, Spellings
from nki_roundtrip.goldens.tolerance import drift_of
from nki_roundtrip.launch import Launch, hand_on_callbacks
from nki_roundtrip.loading import release as releases
from nki_roundtrip.roundtrip import retrace
from penguin_ir import KernelError, first_difference

_MOST_CHANGES = 10
_MOST_TEXT_LINES = 60
_ONLY_TEXT = "only the text differs"


@dataclass
class Verdict:
    problem: str | None = None
    details: list[str] = field(default_factory=list)
    doubts: Sequence[str] = ()
    is_written: bool = False  # The problem is then the reason.

    @property
    def passes(self) -> bool:
        return self.problem is None or self.is_written


@dataclass(frozen=True)
class Judge:
    update: bool = False
    exact: bool = False
    release: releases.Release | None = None  # Left out: a record's own, and the newest for a new one.
    spellings: Spellings = field(default_factory=Spellings)

    def __call__(self, launch: Launch, golden: Golden, owner: Owner) -> Verdict:
        try:
            _require_ours(golden, owner, self.spellings)
            return self._update(launch, golden, owner) if self.update else self._compare(launch, golden)
        except OSError as error:
            problem = f"cannot {'write' if self.update else 'read'} {golden.module}: {error.strerror}"
            raise KernelError("unusable-golden", problem, "check the folder's permissions and free space") from None

    def _compare(self, launch: Launch, golden: Golden) -> Verdict:
        if not golden.exists:
            return Verdict(f"there is no golden {golden.module}")
        function, record, stored = launch.function, golden.record, golden.function
        release = _release_of(golden)
        if self.release not in (None, release):
            return Verdict(f"the golden records the values of NKI {record.nki_version}")
        takes_inputs = [recipe["tensor"] for recipe in record.inputs] == signatures(function)
        if first_difference(stored, function):
            changes = [] if self.update else describe_changes(stored, function, _MOST_CHANGES)
            if not takes_inputs:
                return Verdict("the IR differs, and so do the arguments, so values cannot be compared", changes)
            return _compare_changed(launch, golden, changes)
        if not takes_inputs:
            return Verdict(f"{golden.record_path} is the record of a kernel with other arguments")
        outputs = values.run(function, record.inputs, release)
        agrees, lines = values.compare_with_record(record.outputs, outputs)
        if not agrees:
            return Verdict("the IR is the same, but values moved", lines, values.doubts_about(outputs, record.inputs))
        verdict = Verdict(doubts=values.doubts_about(outputs, record.inputs))
        if self.exact and (text := printer.print_function(function)) != golden.text:
            diff = difflib.unified_diff(golden.text.split("\n"), text.split("\n"), "golden", "now", lineterm="", n=1)
            verdict.problem, verdict.details = _ONLY_TEXT, list(itertools.islice(diff, _MOST_TEXT_LINES))
        return verdict

    def _update(self, launch: Launch, golden: Golden, owner: Owner) -> Verdict:
        """Rewrites only what would fail, so that an update changes nothing else in version control."""
        function = launch.function
        try:
            verdict = self._compare(launch, golden) if golden.exists else Verdict("it is new")
        except KernelError as error:
            if error.code == "newer-golden":
                raise
            verdict = Verdict("it was damaged" if error.code == "damaged-golden" else "its inputs no longer served")
        if verdict.passes and golden.owner == owner:
            return verdict
        text = printer.print_function(function)
        retrace(function, text)
        if golden.module.exists() and not golden.record_path.exists() and golden.text != text:
            problem = f"{golden.module} has no record, so it may be a file of yours"
            raise KernelError("not-a-golden", problem, "delete it, or keep the goldens in another folder")
        source = golden.path_to(owner.source)
        if verdict.problem in (None, _ONLY_TEXT):
            record = dataclasses.replace(golden.record, source=source, test=owner.test)
            golden.write(text if verdict.problem else None, None if record == golden.record else record)
            return Verdict(verdict.problem or "its kernel has moved", doubts=verdict.doubts, is_written=True)
        release = self.release or (_release_of(golden) if golden.owner else releases.NEWEST)
        recipes, outputs, nearby = values.first_run(launch, release)
        fingerprints = take_fingerprints(outputs, nearby, drift_of(function))
        golden.write(text, Record(source, owner.test, releases.spell(release), recipes, fingerprints))
        return Verdict(verdict.problem, doubts=values.doubts_about(outputs, recipes), is_written=True)


def _require_ours(golden: Golden, owner: Owner, spellings: Spellings) -> None:
    if golden.module.resolve() == owner.source:
        problem = f"{golden.module} is the kernel's own file, so its golden cannot go there"
        raise KernelError("not-a-golden", problem, "keep the goldens in a folder of their own")
    if namesake := spellings.namesake(golden.module):  # On every system, since goldens are checked out on others.
        problem = f"{golden.module} and {namesake} differ only in case, so on macOS and Windows they are one file"
        fix = f"delete {namesake} and its record if they are stale, or rename one of the kernels or test ids"
        raise KernelError("golden-name-clash", problem, fix)
    other = golden.owner
    if other is not None and other.source != owner.source and other.source.exists():
        problem = f"{golden.module} is the golden of another file, {other.source}"
        raise KernelError("golden-name-clash", problem, "delete it if that is stale, or give each a folder of goldens")


def _release_of(golden: Golden) -> releases.Release:
    try:
        return releases.parse(golden.record.nki_version)
    except ValueError as error:
        raise KernelError("newer-golden", f"{golden.record_path}: {error}", "upgrade nki-roundtrip") from None


def _compare_changed(launch: Launch, golden: Golden, changes: list[str]) -> Verdict:
    """Runs the stored module too, which shows every element's change where the record could only estimate."""
    function, record, stored, release = launch.function, golden.record, golden.function, _release_of(golden)
    try:
        outputs = values.run(function, record.inputs, release)
    except KernelError as error:
        return Verdict("the IR differs, and the kernel fails on the golden's inputs", changes + str(error).split("\n"))
    hand_on_callbacks(function, stored)
    try:
        agrees, lines = values.compare_versions(stored, launch, record.inputs, outputs, release)
    except KernelError:  # It may have a custom op that the kernel no longer gives a callback for.
        agrees, lines = values.compare_with_record(record.outputs, outputs)
    problem = "the IR differs, but values agree" if agrees else "the IR differs, and values moved"
    return Verdict(problem, changes + lines, values.doubts_about(outputs, record.inputs))
