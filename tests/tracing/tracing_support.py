"""What the tracer's tests share. Most of their kernels write their result to a first parameter, `out`."""

import linecache

import numpy as np
import pytest

import nki_roundtrip as rt


def values(*shape, seed=0):
    """Small whole numbers, so that sums and products are exact and can be compared for equality."""
    return np.random.default_rng(seed).integers(1, 50, shape).astype(np.float32)


X = values(4, 8)
AWKWARD_NUMBERS = [np.inf, -np.inf, np.nan, -0.0, 0.1, 1 / 3, 1e-45, 1e16, 16777217.0, float(np.finfo(np.float32).min)]
AWKWARD_NUMBERS += [np.float32(0.1), np.float16(0.1), np.int64(-3), True]
AWKWARD_STRINGS = ['say "hi"', "it's", "'\"", "back\\slash", "two\nlines\t", "é\u2028\0", "{x} # y", "for"]


def run(kernel, *args):
    """What the kernel returns, having checked the round trip."""
    rt.check(kernel, *args)
    return kernel(*args)


def gives(expected, kernel, *args):
    """Checks the round trip, and what the kernel leaves in an `out` that starts as zeros."""
    out = np.zeros(np.shape(expected), np.float32)
    run(kernel, out, *(args or [X]))
    np.testing.assert_array_equal(out, expected)


def text_of(kernel, *args):
    return rt.to_source(rt.trace(kernel, *(args or (X, X))))


def refuses(code, mention, kernel, *args):
    """Checks that tracing fails at the line marked `# here`, with this code and a message that has `mention`."""
    with pytest.raises(rt.KernelError) as caught:
        rt.trace(kernel, *(args or (X, X)))
    error = caught.value
    assert error.code == code, error
    assert mention in error.message
    assert linecache.getline(*error.location).rstrip().endswith("# here"), error
    assert error.fix
    return error
