"""Runs Penguin IR on numpy arrays."""

from simulator.numerics import cast
from simulator.program import Callback, Options
from simulator.run import Plans, simulate

__all__ = ["Callback", "Options", "Plans", "cast", "simulate"]
