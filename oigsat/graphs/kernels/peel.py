"""Kernels that remove vertices by their margin: edges with a live loser, less credit."""

import numpy as np

from oigsat.graphs.kernels.build import Links
from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import kernel, lean_kernel

# Incidences that are looked up together.
_BATCH = 1024


@lean_kernel
def measure_subset(
    edge_start: Ints, members: Ints, margin: Ints, inside: Bools | Ints, list_size: int
) -> int:
    """A vertex set's excess. ``margin`` goes from minus the credits to the margins within it."""
    excess = 0
    for vertex in range(len(margin)):
        excess += int(margin[vertex]) * int(inside[vertex])
    for edge in range(len(edge_start) - 1):
        live = 0
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            live += int(inside[members[slot]])
        excess += max(live - list_size, 0)
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            margin[members[slot]] += live > list_size
    return excess


@kernel
def excess_of(edge_start: Ints, members: Ints, credit: Ints, inside: Bools, list_size: int) -> int:
    """The losses that a vertex set must share, less its credits."""
    excess = 0
    for vertex in range(len(credit)):
        excess -= int(credit[vertex]) * int(inside[vertex])
    if len(members) == 2 * (len(edge_start) - 1):
        for slot in range(0, len(members), 2):
            one, two = np.uint32(members[np.uint64(slot)]), np.uint32(members[np.uint64(slot + 1)])
            excess += int(inside[one] & inside[two])
        return excess
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        live = int(inside[np.uint32(members[first])])
        # The second and last members without a loop, whose end would often be mispredicted.
        live += int(inside[np.uint32(members[np.uint32(first + 1)])])
        live += int(inside[np.uint32(members[np.uint32(end - 1)])]) * int(end - first > 2)
        for slot in range(first + 2, end - 1):
            live += int(inside[np.uint32(members[slot])])
        excess += max(live - list_size, 0)
    return excess


@kernel
def _peel_pairs(
    links: Links, margin: Ints, live: Bools, threshold: int, removed: Ints, back: int
) -> tuple[int, int]:
    """``peel_below`` where every edge is a pair, once the first ``back`` vertices are listed.

    Neighbours are looked up for many vertices at a time, so that the cache misses overlap.
    """
    _, members, vertex_start, incident = links
    # Untouched pages are free.
    neighbours = np.empty(len(members), np.uint32)
    front, lost = 0, 0
    while front < back:
        batch_end, found = front, 0
        while batch_end < back and found < _BATCH:
            vertex = np.uint32(removed[batch_end])
            batch_end += 1
            for index in range(
                np.uint32(vertex_start[vertex]), np.uint32(vertex_start[vertex + 1])
            ):
                slot = np.uint32(2 * incident[index])
                ends = members[slot] ^ members[slot + np.uint32(1)]
                neighbours[np.uint32(found)] = np.uint32(ends) ^ vertex
                found += 1
        found = 0
        for place in range(front, batch_end):
            vertex = np.uint32(removed[place])
            live[vertex] = False
            lost += int(margin[vertex])
            for _ in range(vertex_start[vertex], vertex_start[vertex + 1]):
                other = neighbours[np.uint32(found)]
                found += 1
                was = margin[other]
                margin[other] = was - live[other]
                if was == threshold and live[other]:
                    removed[back] = other
                    back += 1
        front = batch_end
    return back, lost


@kernel
def peel_below(
    links: Links, margin: Ints, live: Bools, gone_from: Ints, threshold: int, removed: Ints
) -> tuple[int, int]:
    """Remove vertices until every margin is at least ``threshold``, listing them in ``removed``.

    ``gone_from`` counts the removed members of each edge, starting from the list size less 1.
    Returns how many vertices went, and how much excess went with them.
    """
    edge_start, members, vertex_start, incident = links
    back = 0
    for vertex in range(len(margin)):
        if live[vertex] and margin[vertex] < threshold:
            removed[back] = vertex
            back += 1
    if len(members) == 2 * (len(edge_start) - 1):
        return _peel_pairs(links, margin, live, threshold, removed, back)
    front, lost = 0, 0
    while front < back:
        vertex = removed[front]
        front += 1
        live[vertex] = False
        lost += int(margin[vertex])
        for index in range(vertex_start[vertex], vertex_start[vertex + 1]):
            edge = incident[index]
            first, end = edge_start[edge], edge_start[edge + 1]
            if end - first == 2:
                first += members[first] == vertex
                end = first + 1
            else:
                gone_from[edge] += 1
                if gone_from[edge] != end - first - 1:
                    continue
            # Those who are left now fit in the edge's list.
            for slot in range(np.uint32(first), np.uint32(end)):
                last = np.uint32(members[slot])
                was = margin[last]
                margin[last] = was - live[last]
                if was == threshold and live[last]:
                    removed[back] = last
                    back += 1
    return back, lost
