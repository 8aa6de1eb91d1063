"""Kernels that build one-inclusion graphs.

Edge ``e`` is ``members[edge_start[e] : edge_start[e + 1]]``, in increasing order. Edges are sorted
by position, then by their first member; those with one vertex are left out.
"""

import numpy as np

from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import ZERO, inline_kernel, kernel, lean_kernel

# ``edge_start`` and ``members``; then the edges of each vertex, as ``list_incidences`` has them.
Links = tuple[Ints, Ints, Ints, Ints]


@kernel
def first_differences(columns: Ints) -> Ints:
    """For each row, the first position at which it differs from the row before; −1 for row 0."""
    positions, count = columns.shape
    differs_at = np.zeros(count, np.int32)
    for position in range(positions - 1, -1, -1):
        column = columns[position]
        for row in range(1, count):
            differs_at[row] = position if column[row] != column[row - 1] else differs_at[row]
    differs_at[0] = -1
    return differs_at


@kernel
def extend_suffixes(suffix: Ints, span: int, column: Ints, room: int) -> int:
    """Put ``column`` in front of each row's suffix: equal numbers then mean equal suffixes.

    The numbers are below ``span`` before, and below the value returned, at most ``room``, after.
    """
    count = len(suffix)
    radix = np.int64(column.max()) + 1
    if span * radix <= room:
        for row in range(count):
            suffix[row] += span * np.int64(column[row])
        return int(span * radix)
    next_slot = np.zeros(radix + 1, np.int32)
    for row in range(count):
        next_slot[np.int64(column[row]) + 1] += 1
    for label in range(radix):
        next_slot[label + 1] += next_slot[label]
    by_label = np.empty(count, np.int32)
    for row in range(count):
        by_label[next_slot[column[row]]] = row
        next_slot[column[row]] += 1
    renumbered = np.full(span, -1, np.int32)
    used, slot = 0, 0
    for label in range(radix):
        first_of_label = used
        while slot < next_slot[label]:
            row = by_label[slot]
            if renumbered[suffix[row]] < first_of_label:
                renumbered[suffix[row]] = used
                used += 1
            suffix[row] = renumbered[suffix[row]]
            slot += 1
    return used


@kernel
def link_position(
    position: int, differs_at: Ints, suffix: Ints, span: int, following: Ints, firsts: Ints
) -> tuple[int, int]:
    """Chain the rows that differ only at ``position``, and count the edges and their members.

    Rows with one prefix are adjacent, so two share an edge if they have one suffix within such a
    run. ``following[v]`` becomes the next member or −1; ``firsts`` lists each edge's first member.
    """
    count = len(suffix)
    latest = np.full(span, -1, np.int32)
    continues = np.zeros(count, np.uint8)
    following[:] = -1
    run_start, links = 0, 0
    for row in range(count):
        if differs_at[row] < position:
            run_start = row
        before = latest[suffix[row]]
        latest[suffix[row]] = row
        linked = before >= run_start
        # Without a branch: on random classes it would be mispredicted half the time.
        following[before if linked else count] = row
        continues[row] = linked
        links += linked
    edges = 0
    for row in range(count):
        firsts[edges] = row
        edges += (following[row] >= 0) & (continues[row] == 0)
    return edges, edges + links


@kernel
def write_edges(following: Ints, firsts: Ints, slot: int, edge_start: Ints, members: Ints) -> None:
    """Write chained edges into ``members`` from ``slot`` on, and their starts."""
    for edge in range(len(firsts)):
        edge_start[edge] = slot
        vertex = firsts[edge]
        while vertex >= 0:
            members[slot] = vertex
            slot += 1
            vertex = following[vertex]


@kernel
def grid_members(positions: int, labels: int, members: Ints) -> Ints:
    """Fill in the full grid's edges, ``labels`` members each; a vertex is its row as a number."""
    count = labels**positions
    slot, stride = 0, count
    for _ in range(positions):
        stride //= labels
        for block in range(0, count, stride * labels):
            for first in range(block, block + stride):
                for label in range(labels):
                    members[slot] = first + label * stride
                    slot += 1
    return members


@kernel
def grid_distances(columns: Ints, sample: Ints, labels: int) -> Ints:
    """The Hamming distance from each vertex of the grid to the class on the sample."""
    positions = len(sample)
    count = labels**positions
    distance = np.full(count, positions, np.int32)
    for row in range(columns.shape[1]):
        vertex = np.int64(0)
        for point in sample:
            vertex = vertex * labels + np.int64(columns[point, row])
        distance[vertex] = 0
    # The distance is a sum over positions, so one pass for each of them is exact.
    stride = count
    for _ in range(positions):
        stride //= labels
        for block in range(0, count, stride * labels):
            for first in range(block, block + stride):
                nearest = distance[first]
                for label in range(1, labels):
                    nearest = min(nearest, distance[first + label * stride])
                for label in range(labels):
                    vertex = np.int64(first + label * stride)
                    distance[vertex] = min(distance[vertex], nearest + 1)
    return distance


@kernel
def drop_small_edges(edge_start: Ints, members: Ints, position_start: Ints, size: int) -> int:
    """Keep, in place, the edges that do not fit in a list; returns their number."""
    kept, end, edge = 0, 0, 0
    for position in range(1, len(position_start)):
        while edge < position_start[position]:
            first, last = np.int64(edge_start[edge]), np.int64(edge_start[edge + 1])
            edge += 1
            if last - first > size:
                edge_start[kept] = end
                kept += 1
                for slot in range(first, last):
                    members[np.uint32(end)] = members[np.uint32(slot)]
                    end += 1
        position_start[position] = kept
    edge_start[kept] = end
    return kept


@kernel
def count_degrees(members: Ints, vertices: int) -> Ints:
    degree = np.zeros(vertices, np.int32)
    for slot in range(len(members)):
        degree[np.uint32(members[slot])] += 1
    return degree


@inline_kernel
def _fill_cursors(degree: Ints, vertex_start: Ints) -> None:
    """Each vertex's start, one place late: advancing it past its edges makes it the next one's."""
    for vertex in range(1, len(degree)):
        vertex_start[vertex + 1] = vertex_start[vertex] + degree[vertex - 1]


@inline_kernel
def _append(vertex_start: Ints, incident: Ints, vertex: int, edge: int) -> None:
    cursor = np.uint32(vertex + 1)
    incident[np.uint32(vertex_start[cursor])] = edge
    vertex_start[cursor] += 1


@kernel
def list_incidences(edge_start: Ints, members: Ints, degree: Ints) -> tuple[Ints, Ints]:
    """The edges of vertex ``v``, as ``incident[vertex_start[v] : vertex_start[v + 1]]``."""
    incident = np.empty(len(members), np.int32)
    return fill_incidences(edge_start, members, degree, incident), incident


@kernel
def fill_incidences(edge_start: Ints, members: Ints, degree: Ints, incident: Ints) -> Ints:
    vertex_start = np.zeros(len(degree) + 1, np.int32)
    _fill_cursors(degree, vertex_start)
    for edge in range(len(edge_start) - 1):
        for slot in range(np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])):
            _append(vertex_start, incident, members[slot], edge)
    return vertex_start


@kernel
def list_some_incidences(
    edge_start: Ints, members: Ints, degree: Ints, wanted: Bools
) -> tuple[Ints, Ints]:
    """The same for a few vertices. ``degree`` is 0 for the others."""
    vertex_start = np.zeros(len(degree) + 1, np.int32)
    _fill_cursors(degree, vertex_start)
    incident = np.empty(int(vertex_start[-1] + degree[-1]), np.int32)
    slot = edge = ZERO
    for _ in range(len(incident)):
        slot = next_marked(members, wanted, slot)
        edge = edge_of(edge_start, members, slot, edge)
        _append(vertex_start, incident, members[slot], edge)
        slot += 1
    return vertex_start, incident


@inline_kernel
def next_marked(members: Ints, marked: Bools, start: int) -> int:
    """The first slot from ``start`` on whose vertex is marked, or the number of slots."""
    while start + 4 <= len(members):
        found = False
        for slot in range(4):
            found |= marked[np.uint32(members[np.uint64(start + slot)])]
        if found:
            break
        start += 4
    while start < len(members) and not marked[np.uint32(members[np.uint64(start)])]:
        start += 1
    return start


@inline_kernel
def edge_of(edge_start: Ints, members: Ints, slot: int, edge: int) -> int:
    """The slot's edge, which is this one or later."""
    if len(members) == 2 * (len(edge_start) - 1):
        return slot >> 1
    while edge + 32 < len(edge_start) and edge_start[np.uint64(edge + 32)] <= slot:
        edge += 32
    while edge_start[np.uint64(edge + 1)] <= slot:
        edge += 1
    return edge


@lean_kernel
def list_induced(
    edge_start: Ints, members: Ints, inside: Bools, heads: int, new_start: Ints, slots: Ints
) -> int:
    """The slots of a vertex set in the edges that have more than ``heads``. Returns the edges."""
    edges = used = new_start[0] = 0
    for edge in range(len(edge_start) - 1):
        filled = used
        for slot in range(np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])):
            slots[np.uint32(filled)] = slot
            filled += int(inside[np.uint32(members[slot])])
        is_kept = int(filled - used > heads)
        edges, used = edges + is_kept, used + is_kept * (filled - used)
        new_start[np.uint32(edges)] = used
    return edges
