"""What a front-end module says about a name that it does not have."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import NoReturn

from nki_roundtrip.tracing.frames import call_site
from penguin_ir.diagnostics import UnknownNameError


def unknown_name(owner: str, name: str, known: Iterable[str], elsewhere: str = "") -> NoReturn:
    if name.startswith("__"):
        raise AttributeError(name)
    close = difflib.get_close_matches(name, [item for item in known if not item.startswith("_")], n=1)
    fix = (
        f"did you mean `{elsewhere or close[0]}`?"
        if elsewhere or close
        else "check the name against the NKI API reference"
    )
    raise UnknownNameError("unknown-name", f"{owner} has no `{name}`", fix, call_site())
