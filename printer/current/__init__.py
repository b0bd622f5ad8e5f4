"""Printing for `nki`, from 0.3 on."""
