"""What each instruction computes, written once in numpy."""

from simulator.semantics import (  # noqa: F401
    collectives,
    cores,
    effects,
    elementwise,
    gathering,
    matmul,
    microscaling,
    movement,
    randomness,
    reduction,
    selection,
)
from simulator.semantics.registry import MEANINGS, Masking, Partial

__all__ = ["MEANINGS", "Masking", "Partial"]
