"""Kernels in which each vertex in turn sets its load to ``allowed``, at the cost of later ones.

That is exact wherever the edges have the shares to give, and a single sweep.
"""

import numpy as np

from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import inline_kernel, kernel

# The most vertices that a search for the tree visits.
_SEARCHED = 256


@inline_kernel
def _take(
    members: Ints, share: Ints, load: Ints, unit: int, own: int, other: int, wanted: int
) -> None:
    """Move up to ``wanted`` from one slot of an edge to another; back, if it is negative."""
    mine, theirs = np.int64(share[own]), np.int64(share[other])
    moved = max(min(wanted, min(theirs, unit - mine)), max(-mine, theirs - unit))
    share[own] += moved
    share[other] -= moved
    load[members[own]] -= moved
    load[members[other]] += moved


@kernel
def pour_along_order(
    edge_start: Ints,
    members: Ints,
    vertex_start: Ints,
    incident: Ints,
    share: Ints,
    load: Ints,
    allowed: int,
    unit: int,
    order: Ints,
    open_edges: Ints,
) -> None:
    """Spread each difference evenly over the vertex's ``open_edges``: those with a later member."""
    done = np.zeros(len(load), np.bool_)
    for vertex in order:
        done[vertex] = True
        left = np.int64(open_edges[vertex])
        for index in range(vertex_start[vertex], vertex_start[vertex + 1]):
            edge = incident[index]
            own = other = -1
            for slot in range(edge_start[edge], edge_start[edge + 1]):
                own = slot if members[slot] == vertex else own
                other = other if done[members[slot]] else slot
            if other >= 0:
                _take(members, share, load, unit, own, other, (load[vertex] - allowed) // left)
                left -= 1


@kernel
def grow_tree(edge_start: Ints, members: Ints, share: Ints, unit: int, joined: Bools) -> Ints:
    """Pairs of slots (child, parent), parents first, that can move shares in both directions.

    The tree grows from the vertex that is ``joined`` and marks its own vertices there.
    """
    links = np.empty((len(joined), 2), np.int32)
    count = 0
    # Links near the root carry the most, so the first sweep takes only edges with much to give.
    for least in (unit >> 3, unit >> 4, unit >> 6):
        most = unit - least
        for edge in range(len(edge_start) - 1):
            first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
            inside = 0
            for slot in range(first, end):
                inside += joined[np.uint32(members[slot])]
            if inside == 0 or inside == end - first:
                continue
            parent = -1
            for slot in range(first, end):
                parent = slot if joined[members[slot]] and least < share[slot] < most else parent
            for slot in range(first, end):
                if parent >= 0 and not joined[members[slot]] and least < share[slot] < most:
                    joined[members[slot]] = True
                    links[count, 0], links[count, 1] = slot, parent
                    count += 1
        if count == len(joined) - 1:
            break
    return links[:count]


@kernel
def pour_into_tree(
    edge_start: Ints,
    members: Ints,
    vertex_start: Ints,
    incident: Ints,
    share: Ints,
    load: Ints,
    allowed: int,
    unit: int,
    joined: Bools,
    sign: int,
) -> None:
    """Move overload (``sign`` 1) or room (−1) from other vertices to the tree, by short paths."""
    count = len(load)
    # The search that last saw a vertex; a vertex that a failed search saw is not tried again.
    seen, search, hopeless = np.zeros(count, np.int32), 0, 2**31 - 1
    # For each step of a search: its vertex, the step before, and the two slots between them.
    steps = np.empty((_SEARCHED, 4), np.int64)
    for start in range(count):
        for _ in range(_SEARCHED):
            if joined[start] or seen[start] == hopeless or (load[start] - allowed) * sign <= 0:
                break
            search += 1
            seen[start], steps[0, 0] = search, start
            front, last = 0, 0
            while front <= last < _SEARCHED - 1 and not joined[steps[last, 0]]:
                vertex = steps[front, 0]
                for index in range(vertex_start[vertex], vertex_start[vertex + 1]):
                    own = first = edge_start[incident[index]]
                    while members[own] != vertex:
                        own += 1
                    for slot in range(first, edge_start[incident[index] + 1]):
                        giver, taker = (slot, own) if sign > 0 else (own, slot)
                        is_open = share[giver] > 0 and share[taker] < unit
                        searching = last < _SEARCHED - 1 and not joined[steps[last, 0]]
                        if is_open and searching and seen[members[slot]] < search:
                            last += 1
                            seen[members[slot]] = search
                            steps[last, 0], steps[last, 1] = members[slot], front
                            steps[last, 2], steps[last, 3] = own, slot
                front += 1
            if not joined[steps[last, 0]]:
                for step in range(last + 1):
                    seen[steps[step, 0]] = hopeless
                break
            amount, step = (load[start] - allowed) * sign, last
            while step:
                amount = min(amount, np.int64(share[steps[step, 3 if sign > 0 else 2]]))
                amount = min(amount, unit - np.int64(share[steps[step, 2 if sign > 0 else 3]]))
                step = steps[step, 1]
            while last:
                _take(members, share, load, unit, steps[last, 2], steps[last, 3], amount * sign)
                last = steps[last, 1]


@kernel
def pour_along_tree(
    members: Ints, share: Ints, load: Ints, allowed: int, unit: int, links: Ints
) -> None:
    for link in range(len(links) - 1, -1, -1):
        child, parent = links[link, 0], links[link, 1]
        _take(members, share, load, unit, child, parent, load[members[child]] - allowed)
