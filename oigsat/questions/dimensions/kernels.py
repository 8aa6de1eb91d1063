"""One step of the search for shattered sets: adding a point to those chosen so far.

The rows still in play are grouped by their labels on the chosen points: group ``g`` is
``rows[starts[g] : starts[g + 1]]``. A group that is to be split ``k`` more times needs ``width^k``
rows; that is ``need``. ``width`` is one more than the list size. ``tally`` has an entry per label,
and is zero between calls. The code ``mark`` is no label: a row that has it drops out.
"""

import numpy as np

from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import kernel

# ``tally``, room for the labels that are found, ``width`` and ``mark``.
Scratch = tuple[Ints, Ints, int, int]


@kernel
def labels_in_every_group(
    column: Ints, rows: Ints, starts: Ints, need: int, scratch: Scratch
) -> int:
    """Put in ``found`` the labels that every group has ``need`` times. Gives up below ``width``."""
    tally, found, width, mark = scratch
    count = 0
    for index in range(starts[1]):
        label = column[rows[index]]
        tally[label] += 1
        if tally[label] == need and label != mark:
            found[count] = label
            count += 1
    for index in range(starts[1]):
        tally[column[rows[index]]] = 0
    for group in range(1, len(starts) - 1):
        if count < width:
            return 0
        for index in range(count):
            tally[found[index]] = need
        short = count
        for index in range(starts[group], starts[group + 1]):
            label = column[rows[index]]
            if tally[label] > 0:
                tally[label] -= 1
                if tally[label] == 0:
                    short -= 1
                    if short == 0:
                        break
        kept = 0
        for index in range(count):
            if tally[found[index]] == 0:
                found[kept] = found[index]
                kept += 1
            else:
                tally[found[index]] = 0
        count = kept
    return count


@kernel
def points_that_split(
    columns: Ints, points: Ints, rows: Ints, starts: Ints, need: int, scratch: Scratch
) -> Bools:
    _, _, width, _ = scratch
    splits = np.zeros(len(points), np.bool_)
    for index in range(len(points)):
        count = labels_in_every_group(columns[points[index]], rows, starts, need, scratch)
        splits[index] = count >= width
    return splits


@kernel
def split_by_chosen(column: Ints, rows: Ints, starts: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Each group becomes one for each of ``labels``. Rows with another label drop out."""
    # Every row is written, and only the wanted ones are kept: a branch would be unpredictable.
    new_rows = np.empty(len(rows) + 1, np.int32)
    new_starts = np.zeros(len(labels) * (len(starts) - 1) + 1, np.int32)
    size = part = 0
    for group in range(len(starts) - 1):
        for label in labels:
            for index in range(starts[group], starts[group + 1]):
                new_rows[size] = rows[index]
                size += int(column[rows[index]] == label)
            part += 1
            new_starts[part] = size
    return new_rows[:size], new_starts


@kernel
def split_by_label(
    column: Ints, rows: Ints, starts: Ints, need: int, tally: Ints, mark: int
) -> tuple[Ints, Ints, Ints]:
    """Each group becomes one for each label that it has ``need`` times; also their parents."""
    new_rows, new_starts = np.empty(len(rows), np.int32), np.zeros(len(rows) + 1, np.int32)
    parent = np.empty(len(rows), np.int32)
    count = 0
    for group in range(len(starts) - 1):
        for index in range(starts[group], starts[group + 1]):
            tally[column[rows[index]]] += 1
        for index in range(starts[group], starts[group + 1]):
            label = column[rows[index]]
            if tally[label] >= need and label != mark:
                parent[count], new_starts[count + 1] = group, new_starts[count] + tally[label]
                # From here on the tally is the next free place, as a negative number.
                tally[label] = -1 - new_starts[count]
                count += 1
            if tally[label] < 0:
                new_rows[-1 - tally[label]] = rows[index]
                tally[label] -= 1
        for index in range(starts[group], starts[group + 1]):
            tally[column[rows[index]]] = 0
    return new_rows, new_starts[: count + 1], parent[:count]


@kernel
def extend_edges(edges: Ints, parent: Ints, label: Ints, tally: Ints) -> Ints:
    """Each new group's edge in each direction, from those of its parent.

    Edges are numbered below the number of groups. Two groups share an edge in an old direction
    if their parents did and their new labels agree, and in the new one if they have one parent.
    """
    count = len(parent)
    # Chain the groups of each label, so that they can be visited together.
    following, firsts, chains = np.empty(count, np.int32), np.empty(count, np.int32), 0
    for group in range(count):
        following[group] = tally[label[group]] - 1
        tally[label[group]] = group + 1
    for group in range(count):
        if tally[label[group]]:
            firsts[chains], tally[label[group]] = tally[label[group]] - 1, 0
            chains += 1
    extended = np.empty((len(edges) + 1, count), np.int32)
    for direction in range(len(edges)):
        holder = np.full(len(edges[direction]), -1, np.int32)
        for chain in range(chains):
            group = firsts[chain]
            while group >= 0:
                old = edges[direction, parent[group]]
                if holder[old] < 0 or label[holder[old]] != label[group]:
                    holder[old] = group
                extended[direction, group] = holder[old]
                group = following[group]
    for group in range(count):
        sibling = group > 0 and parent[group] == parent[group - 1]
        extended[-1, group] = extended[-1, group - 1] if sibling else group
    return extended


@kernel
def largest_pseudo_cube(edges: Ints, width: int) -> Bools:
    """What is left when groups in an edge of under ``width`` are removed until there is none."""
    directions, count = edges.shape
    # The members of an edge are chained, from its ``last`` one back.
    size, last = np.zeros(edges.shape, np.int32), np.full(edges.shape, -1, np.int32)
    previous = np.empty(edges.shape, np.int32)
    for direction in range(directions):
        for group in range(count):
            edge = edges[direction, group]
            size[direction, edge] += 1
            previous[direction, group], last[direction, edge] = last[direction, edge], group
    alive, doomed, waiting = np.ones(count, np.bool_), np.empty(count, np.int32), 0
    for direction in range(directions):
        for group in range(count):
            if alive[group] and size[direction, edges[direction, group]] < width:
                alive[group], doomed[waiting] = False, group
                waiting += 1
    while waiting:
        waiting -= 1
        removed = doomed[waiting]
        for direction in range(directions):
            edge = edges[direction, removed]
            size[direction, edge] -= 1
            member = last[direction, edge] if size[direction, edge] == width - 1 else -1
            while member >= 0:
                if alive[member]:
                    alive[member], doomed[waiting] = False, member
                    waiting += 1
                member = previous[direction, member]
    return alive


@kernel
def extend_pseudo_cube(
    column: Ints, rows: Ints, starts: Ints, edges: Ints, need: int, scratch: Scratch
) -> tuple[Ints, Ints, Ints]:
    """The rows, starts and edges of the largest pseudo-cube with one more point, if any."""
    tally, _, width, mark = scratch
    rows, starts, parent = split_by_label(column, rows, starts, need, tally, mark)
    label = np.empty(len(parent), np.int32)
    for group in range(len(parent)):
        label[group] = column[rows[starts[group]]]
    edges = extend_edges(edges, parent, label, tally)
    alive = largest_pseudo_cube(edges, width)
    count = 0
    for group in range(len(alive)):
        count += int(alive[group])
    kept_starts, kept_edges = np.zeros(count + 1, np.int32), np.empty((len(edges), count), np.int32)
    renamed = np.full(edges.shape, -1, np.int32)
    kept = size = 0
    for group in range(len(alive)):
        if alive[group]:
            for index in range(starts[group], starts[group + 1]):
                rows[size] = rows[index]
                size += 1
            for direction in range(len(edges)):
                if renamed[direction, edges[direction, group]] < 0:
                    renamed[direction, edges[direction, group]] = kept
                kept_edges[direction, kept] = renamed[direction, edges[direction, group]]
            kept += 1
            kept_starts[kept] = size
    return rows[:size], kept_starts, kept_edges
