"""What the running Python frames say about the user's code: where we are, and what a result is called."""

from __future__ import annotations

import ast
import contextlib
import functools
import itertools
import linecache
import os
import re
import sys
from opcode import opmap
from types import CodeType, FrameType

import penguin_ir
import printer
import simulator
from penguin_ir import Source

_OUR_FOLDERS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    *(package.__path__[0] + os.sep for package in (penguin_ir, printer, simulator)),
)


def _opcodes(*names: str) -> frozenset[int]:
    return frozenset(opmap[name] for name in names if name in opmap)


_STORES_LOCAL = _opcodes("STORE_FAST", "STORE_DEREF")
_STORES_THEN_MORE = _opcodes("STORE_FAST_LOAD_FAST", "STORE_FAST_STORE_FAST")
_LOADS_LOCAL = _opcodes("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW")
_SEVERAL = re.compile(r"\s*(\w+(?:\s*,\s*\w+)+)\s*=\s*")
_FILLED = re.compile(r"\s*(?:\w+\.)*?(\w+)(?:\[[^=]*\])*(?:\.append\(|\s*=(?!=))")
_PREFIXES = _opcodes("CACHE", "EXTENDED_ARG", "NOP")
# They have frames only before Python 3.12, and the names that are printed must not depend on that.
_COMPREHENSIONS = frozenset(["<listcomp>", "<dictcomp>", "<setcomp>"])

# By the identity of the code, which is slow to hash. Each entry keeps its code alive.
_destinations: dict[tuple[int, int, bool], tuple[str | None, bool, CodeType]] = {}
_MOST_REMEMBERED = 4096


@functools.cache
def _is_our_file(name: str) -> bool:
    return name.startswith(_OUR_FOLDERS)


def is_ours(code: CodeType) -> bool:
    return _is_our_file(code.co_filename)


def user_frame(frame: FrameType | None = None) -> FrameType | None:
    """The innermost frame, from `frame` or else from here, that is not running our code."""
    frame = frame or sys._getframe(1)
    while frame is not None and _is_our_file(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def call_site() -> Source | None:
    frame = user_frame()
    return frame and Source(frame.f_code, frame.f_lasti)


def source_below(root: FrameType | None, skipped: int = 0) -> Source | None:
    """The user's calls that lead from `root` to here. It saves time to skip frames that are known to be ours."""
    frames = []
    frame: FrameType | None = sys._getframe(1 + skipped)
    while frame is not root and frame is not None:
        if not _is_our_file(frame.f_code.co_filename) and frame.f_code.co_name not in _COMPREHENSIONS:
            frames.append(frame)
        frame = frame.f_back
    source = None
    while frames:
        frame = frames.pop()
        source = tuple.__new__(Source, (frame.f_code, frame.f_lasti, source, None))  # Half the time of `Source(...)`.
    return source


def _next_instruction(code: CodeType, offset: int) -> tuple[int, int]:
    """The opcode after the one at `offset`, and its argument."""
    bytecode, argument = code.co_code, 0
    if bytecode[offset] == opmap.get("PRECALL"):  # Once code is warm, Python 3.11 calls a builtin from there.
        offset += 4
    while True:
        offset += 2
        opcode = bytecode[offset]
        argument = argument << 8 | bytecode[offset + 1]
        if opcode == opmap["JUMP_FORWARD"]:
            offset, argument = offset + 2 * argument, 0
        elif opcode not in _PREFIXES:
            return opcode, argument


def assigned_name(follow_returns: bool = False) -> str | None:
    """The variable that the user's code is about to store the current call's result in.

    The next bytecode tells, which needs neither the source nor a rewrite of the function. With
    `follow_returns`, a variable that a helper returns yields to the caller's name for it.
    """
    frame, name = user_frame(sys._getframe(2)), None
    while frame is not None:
        place = id(frame.f_code), frame.f_lasti, follow_returns
        if (found := _destinations.get(place)) is None:
            if len(_destinations) > _MOST_REMEMBERED:
                _destinations.clear()
            found = _destinations[place] = *_destination(frame.f_code, frame.f_lasti, follow_returns), frame.f_code
        own, is_passed_on, _ = found
        name = own or name
        if not is_passed_on:
            break
        frame = _caller_within_trace(frame.f_back)
    return name


def _destination(code: CodeType, offset: int, follow_returns: bool) -> tuple[str | None, bool]:
    """The name that takes the result of the call at `offset`, and whether the function returns that."""
    opcode, argument = _next_instruction(code, offset)
    if opcode == opmap["RETURN_VALUE"]:
        return None, True
    name: str | None
    if opcode in _STORES_LOCAL or opcode in _STORES_THEN_MORE:
        name = code._varname_from_oparg(argument if opcode in _STORES_LOCAL else argument >> 4)  # type: ignore[attr-defined]
    elif opcode == opmap["STORE_NAME"]:
        name = code.co_names[argument]
    else:
        name = _name_in_source(Source(code, offset), follow_returns)
    return name, follow_returns and name in code.co_varnames and _is_returned(code, code.co_varnames.index(name))


def _is_returned(code: CodeType, index: int) -> bool:
    # A long function is no allocator's helper, and searching it for every tensor would be slow.
    tail = code.co_code[-2048:]
    return index < 256 and any(bytes([load, index, opmap["RETURN_VALUE"]]) in tail for load in _LOADS_LOCAL)


def _name_in_source(call: Source, may_be_item: bool) -> str | None:
    """The call's own name in `x, y = f(), g()`, or else the list, attribute or item that the statement fills."""
    text = linecache.getline(call.file, call.line)
    if several := _SEVERAL.match(text):
        _, _, start, stop = next(itertools.islice(call.code.co_positions(), call.offset // 2, None))
        with contextlib.suppress(SyntaxError):  # The statement may go on to other lines.
            values = getattr(ast.parse(text[several.end() :], mode="eval").body, "elts", ())
            first = len(several[0].encode())  # Python counts columns in bytes.
            spans = [(first + value.col_offset, first + value.end_col_offset) for value in values]
            return dict(zip(spans, re.findall(r"\w+", several[1]), strict=False)).get((start, stop))
    before = linecache.getline(call.file, call.line - 1)
    found = may_be_item and _FILLED.match(before if before.rstrip().endswith("(") else text)
    return found[1] if found else None


def _caller_within_trace(frame: FrameType | None) -> FrameType | None:
    while frame is not None and is_ours(frame.f_code):
        if frame.f_code.co_name == "run_traced":
            return None
        frame = frame.f_back
    return frame


def result_is_discarded() -> bool:
    frame = user_frame()
    return frame is not None and _next_instruction(frame.f_code, frame.f_lasti)[0] == opmap["POP_TOP"]


def is_starting_a_loop() -> bool:
    """Whether a `for` asks for this iterator, and not a function such as `enumerate`."""
    frame = user_frame()
    return frame is None or frame.f_code.co_code[frame.f_lasti] in _opcodes("GET_ITER", "FOR_ITER")
