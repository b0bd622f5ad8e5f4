"""Works out whose fault an exception is, and where in the user's code it arose."""

from __future__ import annotations

import re
import sys
import traceback
from types import CodeType, FrameType

from nki_roundtrip.tracing.frames import is_ours
from penguin_ir import KernelError, Source

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "ml_dtypes", "torch", "jax", "click", "black"}
# What Python says of a tile or a list that is given for an axis, a size, a type or an operator.
_WRONG_KIND = re.compile("cannot be interpreted as an integer|unhashable type")


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames that the exception passed through, outermost first, other than those of libraries."""
    frames, entry = [], error.__traceback__
    while entry is not None:
        if not is_library(entry.tb_frame.f_globals.get("__name__")):
            frames.append((entry.tb_frame, entry.tb_lasti))
        entry = entry.tb_next
    return frames


def source_of(error: BaseException) -> Source | None:
    """The user's calls that led to the exception, from the innermost kernel's launch on."""
    source = None
    for frame, offset in _frames(error):
        if not is_ours(frame.f_code):
            source = Source(frame.f_code, offset, source)
        elif frame.f_code.co_name == "run_traced":
            source = None
    return source


def as_diagnostic(error: BaseException) -> KernelError | None:
    """Any exception from the user's code as a diagnostic; None for a fault of ours."""
    if isinstance(error, KernelError):
        if error.location is None:
            error.source = source_of(error)
        return error
    if isinstance(error, SyntaxError) and error.filename:
        place = error.filename, error.lineno or 1
        return KernelError("syntax-error", error.msg, "correct the Python on this line", place=place)
    if isinstance(error, MemoryError):
        fix = "use smaller shapes, or a machine with more memory"
        return KernelError("out-of-memory", f"the machine's memory ran out. {error}".strip(), fix, source_of(error))
    if isinstance(error, RecursionError):
        source = source_of(error)
        fix = "look for a helper that calls itself without end, or raise sys.setrecursionlimit"
        return KernelError("limit-exceeded", "calls are nested too deep", fix, source and source._replace(caller=None))
    frames = _frames(error)
    while isinstance(error, TypeError) and frames and _passes_calls_on(frames[-1][0].f_code):
        frames.pop()
    if not frames or is_ours(frames[-1][0].f_code):
        if not (isinstance(error, TypeError) and _WRONG_KIND.search(str(error)) and _is_in_nki_call(frames)):
            return None
        problem = f"an argument of this call is of the wrong kind: {error}"
        return KernelError("invalid-argument", problem, "check it against the NKI API reference", source_of(error))
    message = traceback.format_exception_only(error)[-1].strip()
    code = "assertion-failed" if isinstance(error, AssertionError) else "python-error"
    return KernelError(code, message, _fix_for(error), source_of(error))


def _is_in_nki_call(frames: list[tuple[FrameType, int]]) -> bool:
    """Whether the exception arose in a front end, and not in what lies beneath it."""
    return bool(frames) and frames[-1][0].f_globals["__name__"].startswith("nki_roundtrip.frontends.")


def _passes_calls_on(code: CodeType) -> bool:
    """Whether it is a wrapper of ours, where Python raises for the arguments that the wrapper's caller gave."""
    return is_ours(code) and not code.co_argcount and code.co_varnames[:2] == ("args", "kwargs")


def _fix_for(error: BaseException) -> str:
    if isinstance(error, AttributeError) and error.name in ("shape", "dtype") and type(error.obj) in (list, tuple):
        return "pass an array here; on the command line, a tensor is written as in float32[128,512]"
    if isinstance(error, TypeError) and "missing" in str(error) and "'dst'" in str(error):
        return "allocate the result with nl.ndarray, and pass it as `dst`"
    if isinstance(error, ModuleNotFoundError):
        return "install it, or put the folder that holds it on PYTHONPATH"
    if isinstance(error, ImportError) and "relative import" in str(error):
        return "put an __init__.py in each folder of the package"
    return "pass arguments for which this holds" if isinstance(error, AssertionError) else ""
