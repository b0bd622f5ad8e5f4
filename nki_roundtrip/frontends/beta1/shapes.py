"""How shapes of different ranks meet: partition axes pair up, and free axes broadcast on their own."""

from __future__ import annotations

from collections.abc import Iterator

from penguin_ir import Shape


def paddings(shape: Shape, rank: int) -> Iterator[Shape]:
    """The shape at a higher rank: with its free axes last, as numpy would have them, or else first."""
    ones = (1,) * (rank - len(shape))
    if len(shape) < 2:
        yield ones + shape
    else:
        yield shape[:1] + ones + shape[1:]
        yield shape + ones


def broadcast_pair(left: Shape, right: Shape) -> tuple[Shape, Shape, Shape] | None:
    """Both shapes at one rank, and the shape that they broadcast to; None if they do not."""
    if left == right:
        return left, right, left
    rank = max(len(left), len(right))
    for mine in paddings(left, rank):
        for theirs in paddings(right, rank):
            if all(a == b or 1 in (a, b) for a, b in zip(mine, theirs, strict=True)):
                return mine, theirs, tuple(map(max, mine, theirs))
    return None
