"""What `run` and the pytest plugin do with each launch of a script or a test."""

from __future__ import annotations

from typing import Any

from nki_roundtrip.api import port
from nki_roundtrip.launch import Launch
from nki_roundtrip.roundtrip import round_trip


class Launcher:
    """Runs each launch, and remembers errors so that a script cannot hide them by catching them."""

    def __init__(self, roundtrip: bool, dialect: str | None) -> None:
        self.roundtrip = roundtrip
        self.dialect = dialect
        self.round_trips = 0
        self.errors: list[Exception] = []

    def __call__(self, launch: Launch) -> Any:
        try:
            function = port(launch.function, self.dialect)
            if self.roundtrip:
                function = round_trip(function).retraced
                self.round_trips += 1
            return launch.run(function)
        except BrokenPipeError:
            raise
        except Exception as error:
            self.errors.append(error)
            raise
