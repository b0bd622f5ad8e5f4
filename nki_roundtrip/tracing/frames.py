"""What the running Python frames say about the user's code: where we are, and what a result is called."""

from __future__ import annotations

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
_FILLED = re.compile(r"\s*(?:\w+\.)*?(\w+)(?:\[[^=]*\])*(?:\.append\(|\s*=(?!=))")
_PREFIXES = _opcodes("CACHE", "EXTENDED_ARG", "NOP")


def is_ours(code: CodeType) -> bool:
    return code.co_filename.startswith(_OUR_FOLDERS)


def user_frame(frame: FrameType | None = None) -> FrameType | None:
    """The innermost frame, from `frame` or else from here, that is not running our code."""
    frame = frame or sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_OUR_FOLDERS):
        frame = frame.f_back
    return frame


def call_site() -> Source | None:
    frame = user_frame()
    return frame and Source(frame.f_code, frame.f_lasti)


def source_below(root: FrameType | None) -> Source | None:
    """The user's calls that lead from `root` to here."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not root and frame is not None:
        if not frame.f_code.co_filename.startswith(_OUR_FOLDERS):
            frames.append(frame)
        frame = frame.f_back
    source = None
    for frame in reversed(frames):
        source = Source(frame.f_code, frame.f_lasti, source)
    return source


def _next_instruction(frame: FrameType) -> tuple[int, int]:
    bytecode, offset, argument = frame.f_code.co_code, frame.f_lasti, 0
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
    frame, name = user_frame(), None
    while frame is not None:
        opcode, argument = _next_instruction(frame)
        if opcode in _STORES_LOCAL or opcode in _STORES_THEN_MORE:
            index = argument if opcode in _STORES_LOCAL else argument >> 4
            name = frame.f_code._varname_from_oparg(index)  # type: ignore[attr-defined]
            if not (follow_returns and _is_returned(frame.f_code, index)):
                break
        elif opcode != opmap["RETURN_VALUE"]:
            return (_name_in_source(frame) if follow_returns else None) or name
        frame = _caller_within_trace(frame.f_back)
    return name


def _is_returned(code: CodeType, index: int) -> bool:
    # A long function is no allocator's helper, and searching it for every tensor would be slow.
    tail = code.co_code[-2048:]
    return index < 256 and any(bytes([load, index, opmap["RETURN_VALUE"]]) in tail for load in _LOADS_LOCAL)


def _name_in_source(frame: FrameType) -> str | None:
    """The list, attribute or item that the current statement fills."""
    code = frame.f_code
    line = Source(code, frame.f_lasti).line
    for text in (linecache.getline(code.co_filename, at) for at in (line, line - 1)):
        if found := _FILLED.match(text):
            return found[1]
    return None


def _caller_within_trace(frame: FrameType | None) -> FrameType | None:
    while frame is not None and is_ours(frame.f_code):
        if frame.f_code.co_name == "run_traced":
            return None
        frame = frame.f_back
    return frame


def result_is_discarded() -> bool:
    frame = user_frame()
    return frame is not None and _next_instruction(frame)[0] == opmap["POP_TOP"]


def is_starting_a_loop() -> bool:
    """Whether a `for` asks for this iterator, and not a function such as `enumerate`."""
    frame = user_frame()
    return frame is None or frame.f_code.co_code[frame.f_lasti] in _opcodes("GET_ITER", "FOR_ITER")
