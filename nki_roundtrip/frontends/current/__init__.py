"""`nki`, from 0.3 on: instructions write a destination, and Python runs the loops."""

from typing import NoReturn

from nki_roundtrip.frontends.current import dtype, isa, language, typing
from nki_roundtrip.frontends.current.entry_points import jit, simulate
from nki_roundtrip.frontends.lookup import unknown_name

__all__ = ["dtype", "isa", "jit", "language", "simulate", "typing"]

_BETA1_ONLY = ("baremetal", "benchmark", "profile", "simulate_kernel")


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki", name, __all__, "nki.simulate(kernel)(...)" * (name in _BETA1_ONLY))
