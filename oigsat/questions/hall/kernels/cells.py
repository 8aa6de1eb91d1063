"""The rows of the class in *cells*, by their labels on the points taken, and the graph on these.

Each further point makes a level from the one before, so that samples share the work on a prefix.
"""

from typing import NamedTuple

import numpy as np

from oigsat.questions.hall.kernels.path import Path, is_candidate
from oigsat.support.arrays import Ints
from oigsat.support.jit import YES, ZERO, inline_kernel, lean_kernel, merged_kernel


class Cells(NamedTuple):
    """The first index is the level. Cell ``c`` is ``rows[start[c] : start[c + 1]]``.

    A row leaves once it is undefined, or known to equal another or to be in no dense enough set.
    """

    # The numbers of cells and of edges.
    sizes: Ints
    rows: Ints
    start: Ints
    edge_start: Ints
    members: Ints
    # Scratch space by cell; then by label, with the first row zero between calls.
    first_child: Ints
    label: Ints
    tally: Ints
    # The label that means "undefined" at each point, or −1.
    marks: Ints
    # The size of a list. Edges that fit in one are left out.
    heads: int


@lean_kernel
def split(
    cells: Cells, old: int, new: int, columns: Ints, point: int, with_edges: bool, with_rows: bool
) -> None:
    """Make level ``new`` by one more point. A point that repeats is not ``with_edges``.

    Without ``with_rows`` the level cannot be split again, and its cells may have wrong sizes.
    """
    column, mark, heads = columns[point], int(cells.marks[point]), cells.heads
    rows, start = cells.rows[old], cells.start[old]
    new_rows, new_start = cells.rows[new], cells.start[new]
    first_child, label, tally, place = (
        cells.first_child,
        cells.label,
        cells.tally[0],
        cells.tally[1],
    )
    # Without its rows, a cell needs no count, and its labels fit the bits of a number.
    children, by_mask = 0, not with_rows and len(tally) < 63
    filled = int(start[cells.sizes[old, 0]]) * by_mask
    for cell in range(cells.sizes[old, 0]):
        first_child[cell] = children
        if by_mask:
            seen = 1 << mark + 1 >> 1
            for i in range(np.uint32(start[cell]), np.uint32(start[cell + 1])):
                own = column[np.uint32(rows[i])]
                label[np.uint32(children)] = own
                new_start[np.uint32(children)] = i
                children += 1 - (seen >> int(own) & 1)
                seen |= 1 << int(own)
            continue
        for i in range(np.uint32(start[cell]), np.uint32(start[cell + 1])):
            own = column[np.uint32(rows[i])]
            label[np.uint32(children)] = own
            counts = int(own != mark)
            children += counts * int(tally[own] == 0)
            tally[own] += counts
        for child in range(first_child[cell], children):
            new_start[child] = place[label[child]] = filled
            filled += int(tally[label[child]])
            tally[label[child]] = 0
        for i in range(start[cell], start[cell + 1] if with_rows else 0):
            own = column[rows[i]]
            if own != mark:
                new_rows[place[own]] = rows[i]
                place[own] += 1
    first_child[cells.sizes[old, 0]], new_start[children] = children, filled

    # An edge becomes one edge for each label that enough of its members have.
    edge_start, members = cells.edge_start[old], cells.members[old]
    new_edge_start, new_members = cells.edge_start[new], cells.members[new]
    edges = used = 0
    for edge in range(cells.sizes[old, 1]):
        first, end = edge_start[edge], edge_start[edge + 1]
        one, two = np.uint32(members[first]), np.uint32(members[first + 1])
        if end - first == 2 and first_child[one + 1] - first_child[one] <= 4:
            for left in range(np.uint32(first_child[one]), np.uint32(first_child[one + 1])):
                for right in range(np.uint32(first_child[two]), np.uint32(first_child[two + 1])):
                    new_edge_start[np.uint32(edges)] = used
                    new_members[np.uint32(used)], new_members[np.uint32(used + 1)] = left, right
                    alike = int(label[left] == label[right])
                    edges, used = edges + alike, used + 2 * alike
            continue
        for slot in range(first, end):
            for child in range(first_child[members[slot]], first_child[members[slot] + 1]):
                tally[label[child]] += 1
        for slot in range(first, end):
            for child in range(first_child[members[slot]], first_child[members[slot] + 1]):
                own = label[child]
                if tally[own] > heads:
                    new_edge_start[edges] = place[own] = used
                    edges, used = edges + 1, used + int(tally[own])
                elif tally[own]:
                    place[own] = -1
                if place[own] >= 0:
                    new_members[place[own]] = child
                    place[own] += 1
                tally[own] = 0
    for cell in range(cells.sizes[old, 0] if with_edges else 0):
        if first_child[cell + 1] - first_child[cell] > heads:
            new_edge_start[edges] = used
            edges += 1
            for child in range(first_child[cell], first_child[cell + 1]):
                new_members[used] = child
                used += 1
    new_edge_start[edges] = used
    cells.sizes[new, 0], cells.sizes[new, 1] = children, edges


@inline_kernel
def edges_at(cells: Cells, level: int) -> tuple[Ints, Ints]:
    """The ``edge_start`` and ``members`` of a level, without the room that is unused."""
    edges = cells.sizes[level, 1]
    edge_start = cells.edge_start[level][: edges + 1]
    return edge_start, cells.members[level][: edge_start[edges]]


@inline_kernel
def start_cells(cells: Cells, level: int) -> None:
    """One cell of all rows, and no edge."""
    rows = cells.rows[level]
    for row in range(len(rows)):
        rows[row] = row
    cells.sizes[level, 0], cells.start[level, 1] = 1, len(rows)
    cells.sizes[level, 1] = cells.start[level, 0] = cells.edge_start[level, 0] = 0


@merged_kernel
def whole_cells(
    cells: Cells, columns: Ints, taken: Ints, level: int, spare: int
) -> tuple[int, int]:
    """The cells of all rows on these points, using two levels. Returns theirs, then the other."""
    start_cells(cells, level)
    for point in taken:
        split(cells, level, spare, columns, point + ZERO, YES, YES)
        level, spare = spare, level
    return level, spare


@inline_kernel
def _alike(columns: Ints, path: Path, one: int, other: int) -> bool:
    for point in range(len(columns)):
        if columns[point, one] != columns[point, other] and is_candidate(path, point):
            return False
    return True


@lean_kernel
def thin(
    cells: Cells, level: int, most: Ints, columns: Ints, path: Path, key: Ints, seen: Ints
) -> int:
    """Empty the cells whose ``most`` is 0, and merge rows that no candidate splits; count those.

    Such rows have equal keys. ``seen`` is a hash table of a power of two of places.
    """
    rows, start = cells.rows[level], cells.start[level]
    kept = end = 0
    for cell in range(cells.sizes[level, 0]):
        first, end, start[cell] = start[cell], start[cell + 1], kept
        mask = 1
        while mask < 2 * (end - first):
            mask = 2 * mask + 1
        for place in range(mask + 1):
            seen[place] = -1
        for i in range(first, end if most[cell] else first):
            row = rows[i]
            place = key[row] & mask
            while seen[place] >= 0 and not (
                key[seen[place]] == key[row] and _alike(columns, path, seen[place], row)
            ):
                place = (place + 1) & mask
            if seen[place] < 0:
                seen[place] = rows[kept] = row
                kept += 1
    start[cells.sizes[level, 0]] = kept
    return int(end - kept)


@inline_kernel
def split_off(column: Ints, rows: Ints, tally: Ints, mark: int, heads: int) -> tuple[int, int]:
    """The defined rows that lack the ``heads`` commonest labels; and the pairs with one label."""
    pairs, rest = 0, len(rows)
    for row in rows:
        pairs += int(tally[column[row]])
        tally[column[row]] += 1
    if mark >= 0:
        rest, tally[mark] = rest - int(tally[mark]), 0
    for _ in range(min(heads, len(rows)) - 1):
        commonest = column[rows[0]]
        for row in rows:
            commonest = column[row] if tally[column[row]] > tally[commonest] else commonest
        rest, tally[commonest] = rest - int(tally[commonest]), 0
    most = 0
    for row in rows:
        most, tally[column[row]] = max(most, int(tally[column[row]])), 0
    return rest - most, pairs


@inline_kernel
def keep_largest(largest: Ints, value: int) -> None:
    for rank in range(len(largest)):
        held = int(largest[rank])
        largest[rank], value = max(held, value), min(held, value)


@lean_kernel
def rank_points(
    cells: Cells, level: int, most: Ints, columns: Ints, points: Ints, score: Ints, odd: Ints
) -> None:
    """Sort the points so that those come first which split the most pairs of rows in live cells.

    ``odd[c]`` becomes the three largest numbers of rows that a point splits off from cell c.
    """
    for cell in range(cells.sizes[level, 0]):
        odd[cell, 0] = odd[cell, 1] = odd[cell, 2] = 0
    rows, start, tally = cells.rows[level], cells.start[level], cells.tally[0]
    for index in range(len(points)):
        point, unsplit = int(points[index]), 0
        column, mark = columns[point], int(cells.marks[point])
        for cell in range(cells.sizes[level, 0]):
            if most[cell] > 1:
                own = rows[start[cell] : start[cell + 1]]
                minority, pairs = split_off(column, own, tally, mark, cells.heads)
                keep_largest(odd[cell], minority)
                unsplit += 1024 * pairs // len(own)
        score[point] = unsplit * len(columns) + point
    # Shell's sort, which compiles far sooner than NumPy's.
    gap = len(points)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for index in range(gap, len(points)):
            point, place = points[index], index
            while place >= gap and score[points[place - gap]] > score[point]:
                points[place] = points[place - gap]
                place -= gap
            points[place] = point
