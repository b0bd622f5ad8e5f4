"""The stored record of a golden's values, and its format."""

from __future__ import annotations

import dataclasses
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nki_roundtrip.goldens.fingerprint import Fingerprint
from nki_roundtrip.goldens.inputs import Recipe
from penguin_ir import KernelError

# Raise it for any change to the fields, to how inputs are made or to how sums are taken, and go on reading the old.
VERSION = 1


@dataclass(frozen=True)
class Record:
    source: str  # The file that launches the kernel, from the record's own folder.
    test: str | None  # The test in that file, for a golden of the pytest fixture.
    nki_version: str
    inputs: list[Recipe]
    outputs: list[Fingerprint]

    def to_text(self) -> str:
        fields = {"version": VERSION, **dataclasses.asdict(self)}
        return json.dumps({**fields, "checksum": _checksum(fields)}, indent=2) + "\n"


def _checksum(fields: dict[str, Any]) -> str:
    """Of the content alone: a formatter may change the layout, the order of keys, and 1.0 to 1."""
    canonical = json.dumps(json.loads(json.dumps(fields), parse_int=float), sort_keys=True)
    return f"{zlib.crc32(canonical.encode()):08x}"


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def read_record(path: Path) -> Record:
    """Raises `damaged-golden` for what an update may replace, and `newer-golden` for what it must not."""
    try:
        fields = json.loads(path.read_bytes(), parse_float=_number)
        version = fields["version"]
        if version > VERSION:
            problem = f"{path} has version {version} of the format, and this nki-roundtrip knows only {VERSION}"
            raise KernelError("newer-golden", problem, "upgrade nki-roundtrip, or delete the golden and write it again")
        if fields.pop("checksum") == _checksum(fields):
            return Record(**{field.name: fields[field.name] for field in dataclasses.fields(Record)})
        reason = "its checksum is wrong"
    except (ValueError, RecursionError) as error:
        reason = f"it is not JSON ({error})"
    except (KeyError, TypeError):
        reason = "it lacks the fields of a record"
    raise damaged(path, reason)


def damaged(path: Path, reason: str) -> KernelError:
    return KernelError(
        "damaged-golden", f"{path} is damaged: {reason}", "restore it from version control, or update the golden"
    )
