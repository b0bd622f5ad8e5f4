"""Estimates of the work that a kernel gives each engine, and of the memory that it holds."""
