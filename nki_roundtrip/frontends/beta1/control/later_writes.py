"""A write late in a loop's body precedes the next iteration's reads, which have been traced already.

Whatever relies on a tensor being unchanged since some earlier point must look again when the loop ends.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Container

from nki_roundtrip.tracing.codegen import current
from penguin_ir import DoWhile, Instruction, KernelError, Loop, Statement, Tensor, walk

Reaction = Callable[[list[Instruction]], None]

_watched: weakref.WeakKeyDictionary[Statement, list[tuple[Tensor, Reaction]]] = weakref.WeakKeyDictionary()


def loops_since(earlier: Container[Statement]) -> list[Loop | DoWhile]:
    """The open loops that may run more than once, but for those that were open at the earlier point too."""
    return [
        loop
        for loop in current().open
        if loop not in earlier and (isinstance(loop, DoWhile) or (isinstance(loop, Loop) and loop.axis.trip_count != 1))
    ]


def watch(tensor: Tensor, loop: Loop | DoWhile, react: Reaction) -> None:
    """When the loop ends, `react` is given its instructions that write the tensor, if there are any."""
    _watched.setdefault(loop, []).append((tensor, react))


def refuse_writes(tensor: Tensor, earlier: Container[Statement], refuse: Callable[[], None]) -> None:
    """Calls `refuse` if a loop entered since writes the tensor, and blames the line that is running now."""
    source = current().here()

    def react(_: list[Instruction]) -> None:
        try:
            refuse()
        except KernelError as error:
            error.source = source
            raise

    for loop in loops_since(earlier):
        watch(tensor, loop, react)


def close_loop(loop: Loop | DoWhile) -> None:
    current().leave(loop)
    watched = _watched.pop(loop, ())
    inside = set(walk(loop.body)) if watched else ()
    for tensor, react in watched:
        if writes := [op for op in current().writes.get(tensor, ()) if op in inside]:
            react(writes)
