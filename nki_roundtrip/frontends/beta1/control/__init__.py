"""Python's control flow over symbolic values.

`rewrite` turns the constructs that operators cannot intercept into calls to `hooks`, and CPython
runs the result.
"""
