"""Quantising to the MX formats, and multiplying in them."""
