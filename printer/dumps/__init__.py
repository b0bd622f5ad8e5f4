"""Penguin IR and its dataflow graph, for people and for other tools."""
