"""Runs a kernel's Python and records what it does as Penguin IR. Both front ends build on this."""
