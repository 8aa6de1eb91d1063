"""The small groups under which ``auto`` looks for a class."""

import math
from collections.abc import Iterator

from oigsat.classes.renamings import Renaming, cycles


def multiples(count: int, factor: int) -> list[int]:
    return [i * factor % count for i in range(count)]


def units(count: int) -> list[int]:
    return [factor for factor in range(2, count) if math.gcd(factor, count) == 1]


def _label_groups(n: int, k: int) -> Iterator[tuple[Renaming, ...]]:
    fixed = range(n)
    shift = Renaming.restored("rotate-labels", n, k)
    # Difference sets have small multipliers.
    for factor in units(k)[:3]:
        yield shift, Renaming.alike(fixed, multiples(k, factor), f"labels times {factor}")
    yield (shift,)
    for length in range(k - 1, 1, -1):
        if k % length <= 1:
            yield (Renaming.alike(fixed, cycles(k, length), f"labels in cycles of {length}"),)


def small_groups(n: int, k: int) -> Iterator[tuple[Renaming, ...]]:
    """Those in which to look for a class first, roughly the largest first."""
    turns = [
        Renaming.alike(cycles(n, length, moved), range(k), f"{moved} points in cycles of {length}")
        for length in range(min(n, 8), 1, -1)
        for moved in range(n // length * length, 0, -length)[:2]
    ]
    shifts = list(_label_groups(n, k))
    yield from ((turn, *shift) for shift in shifts[:5] for turn in turns[:2])
    yield from shifts
    for turn in turns:
        yield (turn,)
        twist = Renaming.restored("rotate-labels", n, k).labels
        yield (Renaming(turn.points, twist, f"{turn.name} as the labels rotate"),)
        once = twist[:1] + turn.labels[1:]
        yield (Renaming(turn.points, once, f"{turn.name} as the first point's labels rotate"),)
