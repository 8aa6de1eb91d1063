"""Kernels that walk through samples in lexicographic order and recognise redundant ones.

A *choice* lists points. It increases for a SUBSET and never decreases for a MULTISET; in a FILLED
choice the first point is the one that repeats, and the others increase.
"""

from oigsat.support.arrays import Ints
from oigsat.support.jit import inline_kernel

SUBSET, FILLED, MULTISET = 0, 1, 2


@inline_kernel
def precedes(choice: Ints, other: Ints) -> bool:
    for level in range(len(choice)):
        if choice[level] != other[level]:
            return bool(choice[level] < other[level])
    return False


@inline_kernel
def advance(choice: Ints, level: int, shape: int, points: int) -> int:
    """Go to the next choice that differs at ``level`` or earlier; return where it first does.

    After the last one, ``choice[0]`` is ``points``.
    """
    gap = 0 if shape == MULTISET else 1
    while level >= 0:
        is_filler = shape == FILLED and level == 0
        if choice[level] < points - 1 - (0 if is_filler else gap * (len(choice) - 1 - level)):
            choice[level] += 1
            for later in range(level + 1, len(choice)):
                choice[later] = later - 1 if is_filler else choice[later - 1] + gap
            return level
        level -= 1
    choice[0] = points
    return 0


@inline_kernel
def _multiplicity(choice: Ints, first: int, level: int, point: int) -> int:
    times = 0
    for index in range(first, level + 1):
        times += choice[index] == point
    return times


@inline_kernel
def comes_first(choice: Ints, level: int, shape: int, symmetries: Ints, twin: Ints) -> bool:
    """False if every choice that starts with ``choice[: level + 1]`` has an earlier equivalent.

    ``symmetries[g]`` holds a permutation of the points and its inverse. ``twin[x]`` is the last
    earlier point that acts as ``x`` does, or −1. The first choice of an orbit always passes.
    """
    point, first = choice[level], 1 if shape == FILLED else 0
    if shape == FILLED and level > 0 and point == choice[0]:
        return False
    if twin[point] >= 0 and _multiplicity(choice, 0, level, twin[point]) == 0:
        return False
    for g in range(len(symmetries)):
        if shape == FILLED and symmetries[g, 0, choice[0]] != choice[0]:
            if symmetries[g, 0, choice[0]] < choice[0]:
                return False
            continue
        # Of two sorted lists, the earlier has more of the least point on whose count they differ.
        gained, lost = len(twin), len(twin)
        for index in range(first, level + 1):
            member = choice[index]
            image, source = symmetries[g, 0, member], symmetries[g, 1, member]
            if image == member:
                continue
            times = _multiplicity(choice, first, level, member)
            if image < gained and _multiplicity(choice, first, level, image) < times:
                gained = image
            if member < lost and _multiplicity(choice, first, level, source) < times:
                lost = member
        if gained < lost:
            return False
    return True
