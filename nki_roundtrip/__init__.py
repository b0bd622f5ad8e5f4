"""Trace an NKI kernel to Penguin IR, print it back as NKI, and simulate either.

Every run of pytest imports this package for its plugin, so `api` is imported only when a name is first used.
PYTEST_DONT_REWRITE keeps pytest from warning that `run -m pytest` has imported it already.
"""

import importlib
from typing import TYPE_CHECKING

from nki_roundtrip.loading import namesakes as _namesakes

_namesakes.make_way()  # Before anything imports `printer` or `simulator`.

__all__ = [
    "Function",
    "KernelError",
    "RoundTripError",
    "check",
    "cost",
    "dump",
    "first_difference",
    "from_source",
    "install",
    "lint",
    "port",
    "register_callback",
    "simulate",
    "spec",
    "to_source",
    "trace",
    "uninstall",
]

if TYPE_CHECKING:
    from nki_roundtrip.api import *  # noqa: F403
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        _namesakes.make_way()  # The import path may have grown since.
        api = importlib.import_module(f"{__name__}.api")
        globals().update({public: getattr(api, public) for public in __all__})
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})
