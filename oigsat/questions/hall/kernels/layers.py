"""The evidence at a leaf that the compression bound closed, numbered as the checker numbers it."""

import numpy as np

from oigsat.questions.hall.kernels.bounds import Goal, compressed, fitting_shares
from oigsat.questions.hall.kernels.cells import keep_largest, split_off
from oigsat.questions.hall.kernels.realizable import Table
from oigsat.support.arrays import Ints
from oigsat.support.jit import ONE, kernel


@kernel
def _renumber(key: Ints) -> int:
    """Replace the keys by 0, 1, … in the order of their first appearance, and count them."""
    mask, count = 1, 0
    while mask < 2 * len(key):
        mask = 2 * mask + 1
    held, number = np.empty(mask + 1, np.int64), np.full(mask + 1, -1, np.int32)
    for i in range(len(key)):
        place = int(key[i]) % 2147483647 * 1103515245 >> 20 & mask
        while number[place] >= 0 and held[place] != key[i]:
            place = place + 1 & mask
        if number[place] < 0:
            held[place], number[place] = key[i], count
            count += 1
        key[i] = number[place]
    return count


@kernel
def _grouped(table: Table, rows: Ints, points: Ints, skipped: int) -> tuple[Ints, Ints]:
    """Where each group starts, and places in ``rows`` by their labels on all but one position."""
    key, span = np.zeros(len(rows), np.int64), 1
    for position in range(len(points)):
        if position != skipped:
            column, labels = table.columns[points[position]], int(table.labels[points[position]])
            span = (_renumber(key) if span > 2**62 // labels else span) * labels
            for i in range(len(rows)):
                key[i] = key[i] * labels + int(column[np.uint32(rows[i])])
    start, places = np.zeros(_renumber(key) + 2, np.int32), np.empty(len(rows), np.int32)
    for group in key:
        start[group + 2] += 1
    for later in range(2, len(start)):
        start[later] += start[later - 1]
    for i in range(len(rows)):
        places[start[key[i] + 1]] = i
        start[key[i] + 1] += 1
    return start[:-1], places


@kernel
def _picked(items: Ints, places: Ints) -> Ints:
    picked = np.empty(len(places), np.int32)
    for i in range(len(places)):
        picked[i] = items[places[i]]
    return picked


@kernel
def _cells(table: Table, marks: Ints, points: Ints, taken: int) -> tuple[Ints, Ints]:
    """One defined row for each labelling of the points, grouped by the first ``taken`` of them."""
    rows, count = np.empty(table.columns.shape[1], np.int32), 0
    for row in range(len(rows)):
        defined = True
        for point in points[:taken]:
            defined &= marks[point] < 0 or table.columns[point, row] != marks[point]
        rows[count], count = row, count + int(defined)
    start, places = _grouped(table, rows[:count], points, -ONE)
    distinct = _picked(rows, _picked(places, start[:-1]))
    start, places = _grouped(table, distinct, points[:taken], -ONE)
    return start, _picked(distinct, places)


@kernel
def _edges(table: Table, vertices: Ints, taken: Ints, heads: int) -> tuple[Ints, Ints]:
    members = np.empty(len(vertices) * len(taken), np.int32)
    edge_start, edges, used = np.zeros(len(members) // 2 + 1, np.int32), 0, 0
    for position in range(len(taken)):
        start, places = _grouped(table, vertices, taken, position)
        for group in range(len(start) - 1):
            if start[group + 1] - start[group] > heads:
                for vertex in places[start[group] : start[group + 1]]:
                    members[used], used = vertex, used + 1
                edges += 1
                edge_start[edges] = used
    return edge_start[: edges + 1], members[:used]


@kernel
def _most_split_off(
    table: Table, marks: Ints, rows: Ints, candidates: Ints, room: int, tally: Ints, heads: int
) -> int:
    """The most rows that ``room`` candidates split off from a cell."""
    largest, total = np.zeros(min(room, len(candidates)), np.int64), 0
    for point in candidates:
        off, _ = split_off(table.columns[point], rows, tally, int(marks[point]), heads)
        keep_largest(largest, off)
    for each in largest:
        total += int(each)
    return total


@kernel
def _points(table: Table, moves: Ints, copies: Ints) -> tuple[Ints, int]:
    """The points taken, then the candidates with the most labels first; and how many are taken."""
    points, left = np.empty(len(moves) + len(copies), np.int32), copies.copy()
    taken = 0
    for move in moves:
        if move >= 0:
            points[taken], taken = move, taken + 1
            left[move] -= 1
        else:
            left[~move] = 0
    count = taken
    for point in table.by_labels:
        if left[point]:
            points[count], count = point, count + 1
    return points[:count], taken


@kernel
def orient_layers(
    table: Table, marks: Ints, moves: Ints, copies: Ints, goal: Goal
) -> tuple[int, Ints, int]:
    """Whether the leaf needs the sparse bound, or −1 if that fails too; shares; the cells' number.

    The last share of each edge is left out.
    """
    points, taken = _points(table, moves, copies)
    start, rows = _cells(table, marks, points, taken)
    count, heads, room = len(start) - 1, goal.heads, goal.n - taken
    edge_start, members = _edges(table, _picked(rows, start[:-1]), points[:taken], heads)
    most, inner = np.empty(count, np.int32), np.zeros(count, np.int64)
    patterns = 1
    for point in points[taken : goal.n]:
        patterns = min(patterns * int(table.labels[point]), len(rows))
    for cell in range(count):
        most[cell] = min(start[cell + 1] - start[cell], patterns)
        for point in points[taken : goal.n]:
            labels = int(table.labels[point])
            inner[cell] += int(most[cell]) * max(labels - heads, 0) // labels
    for sparse in range(2):
        tally = np.zeros(int(table.labels[table.by_labels[0]]) * sparse, np.int32)
        for cell in range(count if sparse else 0):
            own = rows[start[cell] : start[cell + 1]]
            off = _most_split_off(table, marks, own, points[taken:], room, tally, heads)
            inner[cell] = min(inner[cell], off)
            most[cell] = min(most[cell], off + 1) if heads == 1 else most[cell]
        starts, slots, credit, between = compressed(
            edge_start, members, most, table.harper, inner, heads
        )
        fitted, share = fitting_shares(starts, slots, credit, goal)
        if fitted:
            for edge in range(between):
                for slot in range(starts[edge], starts[edge + 1] - 1):
                    share[slot - edge] = share[slot]
            return sparse, share[: starts[between] - between], count
    return -1, most[:0], count
