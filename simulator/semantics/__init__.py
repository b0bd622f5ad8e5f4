"""What each instruction computes, written once in numpy."""

from simulator.semantics import cores, effects, elementwise, matmul, movement, reduction, selection  # noqa: F401
from simulator.semantics.registry import MEANINGS, Masking, Partial

__all__ = ["MEANINGS", "Masking", "Partial"]
