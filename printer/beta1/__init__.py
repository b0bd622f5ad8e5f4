"""Printing for `neuronxcc.nki`."""
