"""Golden files: a printed kernel, and a small record of what it computes."""
