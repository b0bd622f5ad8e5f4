"""Loads the kernels under `golden/kernels`.

Each is a script that launches one kernel, and defines `reference`: the same function in plain numpy,
taking the same arguments. `TOLERANCE` may loosen the comparison.
"""

import functools
from pathlib import Path
from typing import NamedTuple

from nki_roundtrip.launch import Launch
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.recording import Recording
from nki_roundtrip.loading.scripts import script_environment

GOLDEN = Path(__file__).parent.parent / "golden"
NAMES = sorted(path.relative_to(GOLDEN / "kernels").as_posix() for path in (GOLDEN / "kernels").rglob("*.py"))


class Case(NamedTuple):
    launch: Launch
    variables: dict


@functools.cache
def load(name):
    path = GOLDEN / "kernels" / name
    with script_environment(path):
        recording = Recording(path, None, Flags(), keeps_values=True).run(as_main=True)
    if recording.failure:
        raise recording.failure
    (launch,) = recording.launches
    return Case(launch, recording.namespace)
