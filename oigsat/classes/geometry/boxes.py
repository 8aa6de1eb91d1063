"""The shapes that only compare coordinates: stumps and axis-parallel boxes."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, islice
from operator import or_
from statistics import fmean

from oigsat.classes.geometry.row_sets import require_room
from oigsat.support.arrays import Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import limit

# The points in a box that is bounded on some axes, and those on each of its faces.
Box = tuple[int, frozenset[int]]

_PROBES = 30


def _levels(values: Wholes) -> list[int]:
    """The points at each value of one coordinate, from the lowest up."""
    require_room(2 * len(set(values)), len(values))
    at = defaultdict[int, int](int)
    for point, value in enumerate(values):
        at[value] |= 1 << point
    return [at[value] for value in sorted(at)]


def stumps(points: Wholes, deadline: Deadline) -> list[int]:
    everything, found = (1 << len(points)) - 1, set[int]()
    for values in points.T:
        deadline.check()
        for below in accumulate(_levels(values), or_):
            found |= {below, everything ^ below}
        require_room(len(found), len(points))
    return list(found)


def _narrowed(box: Box, levels: list[int]) -> Iterator[Box]:
    """The ways to bound one more axis that leave a point on every face. Each trace has one."""
    above, faces = box
    levels = [level & above for level in levels if level & above]
    for low, bottom in enumerate(levels):
        inside = above
        for top in reversed(levels[low:]):
            if not all(map(inside.__and__, faces)):
                break
            yield inside, faces | {bottom, top}
            inside ^= top
        above ^= bottom


def _traces(box: Box, axes: list[list[int]], deadline: Deadline) -> Iterator[int]:
    stack = [iter([box])]
    while stack:
        deadline.check()
        if len(stack) > len(axes):
            yield from (inside for inside, _ in stack.pop())
        elif (own := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(_narrowed(own, axes[len(stack) - 1]))


def _estimate(box: Box, axes: list[list[int]], deadline: Deadline) -> float:
    """The number of traces, from random paths through their tree (Knuth, 1975)."""
    rng, first, sizes = random.Random(0), list(_narrowed(box, axes[0])), []
    for _ in range(_PROBES):
        ways, size = first, float(len(first))
        for levels in axes[1:]:
            deadline.check()
            ways = list(_narrowed(rng.choice(ways), levels))
            size *= len(ways)
        sizes.append(size)
    return fmean(sizes)


def boxes(points: Wholes, deadline: Deadline) -> list[int]:
    count, axes = len(points), sorted(map(_levels, points.T), key=len, reverse=True)
    whole: Box = (1 << count) - 1, frozenset()
    require_room(len(axes[0]) * (len(axes[0]) + 1) // 2, count)
    # With a margin, so that what fits is hardly ever refused for an unlucky estimate.
    estimate = min(_estimate(whole, axes, deadline) / 4, 2 ** min(count, 99))
    require_room(int(estimate), count, is_certain=False)
    found = [0, *islice(_traces(whole, axes, deadline), limit("max_graph_size") // count)]
    require_room(len(found), count)
    return found
