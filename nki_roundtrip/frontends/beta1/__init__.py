"""`neuronxcc.nki`, the first generation of NKI: results are returned, and loops are traced once."""

from typing import NoReturn

from nki_roundtrip.frontends.beta1 import assignment, compiler, isa, language, lowering, typing
from nki_roundtrip.frontends.beta1.entry_points import (
    baremetal,
    benchmark,
    jit,
    profile,
    simulate_kernel,
    trace,
)
from nki_roundtrip.frontends.beta1.typing import tensor
from nki_roundtrip.frontends.lookup import unknown_name

__all__ = [
    "assignment",
    "baremetal",
    "benchmark",
    "compiler",
    "isa",
    "jit",
    "language",
    "lowering",
    "profile",
    "simulate_kernel",
    "tensor",
    "trace",
    "typing",
]


def __getattr__(name: str) -> NoReturn:
    unknown_name("neuronxcc.nki", name, __all__)
