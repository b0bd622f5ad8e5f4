"""The goldens of a test suite: those of `test_x.py` are in `golden/test_x/`, beside it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from nki_roundtrip.goldens.judge import Judge, Verdict
from nki_roundtrip.goldens.store import Golden, Owner, goldens_in
from nki_roundtrip.launch import Launch

_FOLDER = "golden"


class Suite:
    def __init__(self, start: Path, judge: Judge) -> None:
        self.start = start  # What paths are shown from. A test may change the working directory.
        self._judge = judge
        self.claimed: set[Path] = set()
        self.written: list[str] = []

    def judge(self, owner: Owner, number: int, launch: Launch) -> Verdict:
        """For the launch of that number in a test."""
        name = str(owner.test).replace("::", ".").removeprefix("test_")
        golden = Golden.named(owner.source.parent / _FOLDER / owner.source.stem, name, number)
        self.claimed.add(golden.module)
        verdict = self._judge(launch, golden, owner)
        if verdict.is_written:
            self.written.append(f"{os.path.relpath(golden.module, self.start)}: {verdict.problem}")
        return verdict

    def orphans(self, files: set[Path], collected: set[Owner] | None, passed: set[Owner]) -> Iterator[str]:
        """Only what is certain: a test that was skipped, deselected or stopped may still want its goldens.

        `collected` is every test in `files`, or None if that is not known.
        """
        for folder in {file.parent / _FOLDER for file in files}:
            for golden in goldens_in(folder):
                owner = golden.owner
                if golden.module in self.claimed or owner is None or owner.test is None:
                    continue
                where = os.path.relpath(golden.module, self.start)
                if not owner.source.exists():
                    yield f"{where}: {owner.source.name} is gone"
                elif collected is not None and owner.source in files and owner not in collected:
                    yield f"{where}: {owner.source.name} has no {owner.test}"
                elif owner in passed:
                    yield f"{where}: {owner.test} no longer uses it"
