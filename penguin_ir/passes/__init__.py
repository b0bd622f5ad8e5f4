"""Rewrites from one function to another that computes the same values."""
