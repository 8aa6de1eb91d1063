"""Grow a sample's graph by one point, so that samples with one prefix share its graph."""

import numpy as np

from oigsat.support.arrays import Ints
from oigsat.support.jit import kernel


@kernel
def split_vertices(
    column: Ints, by_label: Ints, vertex_of: Ints, vertices: int, child_of: Ints, family: Ints
) -> int:
    """Split each vertex into one child per label that its rows have in ``column``; count them.

    ``by_label`` lists the rows by label. ``family[0, v]`` becomes the last child of ``v``,
    ``family[1, c]`` the sibling before ``c`` or −1, and ``family[2, c]`` the label of ``c``.
    """
    for vertex in range(vertices):
        family[0, vertex] = -1
    children, first_of_label, label = 0, 0, column[by_label[0]]
    for row in by_label:
        if column[row] != label:
            first_of_label, label = children, column[row]
        parent = vertex_of[row]
        if family[0, parent] < first_of_label:
            family[1, children], family[2, children] = family[0, parent], label
            family[0, parent] = children
            children += 1
        child_of[row] = family[0, parent]
    return children


@kernel
def split_edges(
    edge_start: Ints, members: Ints, family: Ints, tally: Ints, new_start: Ints, new_members: Ints
) -> int:
    """An edge becomes one edge per label that two of its members have; count those.

    ``tally`` is scratch space, two rows with an entry per label; row 0 is zero before and after.
    """
    edges, used = 0, 0
    for edge in range(len(edge_start) - 1):
        first, end = edge_start[edge], edge_start[edge + 1]
        if end - first == 2:
            left, right = family[0, members[first]], family[0, members[first + 1]]
            while left >= 0 and right >= 0:
                left_label, right_label = family[2, left], family[2, right]
                if left_label == right_label:
                    new_start[edges], new_members[used], new_members[used + 1] = used, left, right
                    edges, used = edges + 1, used + 2
                left = family[1, left] if left_label >= right_label else left
                right = family[1, right] if right_label >= left_label else right
            continue
        for slot in range(first, end):
            child = family[0, members[slot]]
            while child >= 0:
                tally[0, family[2, child]] += 1
                child = family[1, child]
        for slot in range(first, end):
            child = family[0, members[slot]]
            while child >= 0:
                label = family[2, child]
                if tally[0, label] > 1:
                    new_start[edges], tally[1, label] = used, used
                    edges, used = edges + 1, used + int(tally[0, label])
                if tally[0, label] == 1:
                    tally[0, label] = 0
                else:
                    # Negative from here on: it counts the members still to be written.
                    tally[0, label] = 1 - np.abs(tally[0, label])
                    new_members[tally[1, label]] = child
                    tally[1, label] += 1
                child = family[1, child]
    new_start[edges] = used
    return edges


@kernel
def join_siblings(family: Ints, vertices: int, edges: int, edge_start: Ints, members: Ints) -> int:
    """Append the edges at the new point, one per vertex with several children; count all edges."""
    used = edge_start[edges]
    for vertex in range(vertices):
        child = family[0, vertex]
        if family[1, child] >= 0:
            while child >= 0:
                members[used] = child
                used += 1
                child = family[1, child]
            edges += 1
            edge_start[edges] = used
    return edges
