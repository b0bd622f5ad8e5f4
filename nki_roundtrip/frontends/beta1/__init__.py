"""`neuronxcc.nki`, the first generation of NKI: results are returned, and loops are traced once."""

from typing import NoReturn

from nki_roundtrip.frontends.beta1 import assignment as assignment
from nki_roundtrip.frontends.beta1 import compiler, isa, language, typing
from nki_roundtrip.frontends.beta1 import lowering as lowering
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

# `assignment` and `lowering` are no part of NKI. Modules that they import reach them through this package.
__all__ = [
    "baremetal",
    "benchmark",
    "compiler",
    "isa",
    "jit",
    "language",
    "profile",
    "simulate_kernel",
    "tensor",
    "trace",
    "typing",
]


def __getattr__(name: str) -> NoReturn:
    unknown_name("neuronxcc.nki", name, __all__)
