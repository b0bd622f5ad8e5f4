"""Trace an NKI kernel to Penguin IR, print it back as NKI, and simulate either."""

# ruff: noqa: E402
from nki_roundtrip.loading import namesakes as _namesakes

_namesakes.make_way()  # Before anything imports `printer` or `simulator`.

from nki_roundtrip.api import check, simulate, to_source, trace
from nki_roundtrip.hook import install, uninstall
from nki_roundtrip.launch import register_callback
from nki_roundtrip.roundtrip import RoundTripError, from_source
from nki_roundtrip.tracing.arguments import spec
from penguin_ir import Function, KernelError, first_difference

__all__ = [
    "Function",
    "KernelError",
    "RoundTripError",
    "check",
    "first_difference",
    "from_source",
    "install",
    "register_callback",
    "simulate",
    "spec",
    "to_source",
    "trace",
    "uninstall",
]
