"""Printing for `nki`, from 0.3 on."""

from printer.current import collectives  # noqa: F401
