"""Pairs the items of two sequences, in order."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence

Pair = tuple[int, int]
Keys = Sequence[Hashable]

# Longer sequences are matched a window at a time, which keeps time linear and memory bounded.
_WINDOW = 16_384


def pair_up(levels: Sequence[tuple[Keys, Keys]]) -> list[Pair]:
    """Pairs items whose first keys are equal, then those between the pairs whose second keys are, and so on."""
    pairs: list[Pair] = []
    for left, right in levels:
        bounds = [(-1, -1), *pairs, (len(left), len(right))]
        for (last_i, last_j), (i, j) in itertools.pairwise(bounds):
            if i > last_i + 1 and j > last_j + 1:
                found = common_subsequence(left[last_i + 1 : i], right[last_j + 1 : j])
                pairs += [(last_i + 1 + x, last_j + 1 + y) for x, y in found]
        pairs.sort()
    return pairs


def common_subsequence(left: Keys, right: Keys) -> Iterator[Pair]:
    """A longest one, as long as what differs fits in a window."""
    i, j, left_end, right_end = 0, 0, len(left), len(right)
    while i < left_end and j < right_end and left[i] == right[j]:
        yield i, j
        i, j = i + 1, j + 1
    while i < left_end and j < right_end and left[left_end - 1] == right[right_end - 1]:
        left_end, right_end = left_end - 1, right_end - 1
    while i < left_end and j < right_end:
        mine, theirs = left[i : min(i + _WINDOW, left_end)], right[j : min(j + _WINDOW, right_end)]
        is_last = i + _WINDOW >= left_end and j + _WINDOW >= right_end
        x = y = 0
        for x, y, is_pair in _path(mine, theirs):
            if not is_last and max(x, y) >= _WINDOW // 2:  # Beyond this, the window's edge may have bent the path.
                break
            if is_pair:
                yield i + x, j + y
        else:
            break
        i, j = i + x, j + y
    yield from zip(range(left_end, len(left)), range(right_end, len(right)), strict=True)


def _path(left: Keys, right: Keys) -> Iterator[tuple[int, int, bool]]:
    """Each step of a best alignment, by the bit-parallel method: one integer is a whole row of the usual table."""
    positions: dict[Hashable, int] = {}
    for bit, key in enumerate(reversed(right)):
        positions[key] = positions.get(key, 0) | 1 << bit
    row = everything = (1 << len(right)) - 1
    rows = []  # A set bit says that the item of `right` can be skipped at no loss.
    for key in reversed(left):
        matches = row & positions.get(key, 0)
        row = ((row + matches) | (row - matches)) & everything
        rows.append(row)
    x = y = 0
    while x < len(left) and y < len(right):
        is_pair = left[x] == right[y]
        yield x, y, is_pair
        if is_pair:
            x, y = x + 1, y + 1
        elif rows[-1 - x] >> (len(right) - 1 - y) & 1 and (y < x or left[x] in positions):
            y += 1
        else:  # Where nothing matches, the two sides take turns.
            x += 1
