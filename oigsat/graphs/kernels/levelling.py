"""Kernels in which each vertex in turn sets its load to ``allowed``, at the cost of later ones.

That is exact wherever the edges have the shares to give, and a single sweep.
"""

from typing import Any

import numpy as np

from oigsat.graphs.kernels.build import Links
from oigsat.graphs.kernels.shares import State
from oigsat.support.arrays import Bools, Ints
from oigsat.support.jit import ZERO, inline_kernel, kernel, lean_kernel, prefetch

# The most vertices that a search for the tree visits.
_SEARCHED = 256
_MOST_SWEEPS = 50
# The states of a vertex, as bits. One that may not join the tree has neither.
WAITING, JOINED, _BOTH = 1, 2, 3
_NEXT = np.uint32(1)


@inline_kernel
def _take(
    members: Ints, share: Ints, load: Ints, unit: int, own: int, other: int, wanted: int
) -> None:
    """Move up to ``wanted`` from one slot of an edge to another; back, if it is negative."""
    here, there = np.uint32(own), np.uint32(other)
    mine, theirs = int(share[here]), int(share[there])
    moved = max(min(wanted, min(theirs, unit - mine)), max(-mine, theirs - unit))
    share[here], share[there] = mine + moved, theirs - moved
    load[np.uint32(members[here])] -= moved
    load[np.uint32(members[there])] += moved


@kernel
def level_along_order(links: Links, state: State, order: Ints, open_edges: Ints) -> None:
    """Spread each difference evenly over the vertex's ``open_edges``: those with a later member."""
    edge_start, members, vertex_start, incident = links
    share, load, allowed, unit = state
    done, pairs = np.zeros(len(load), np.bool_), len(members) == 2 * (len(edge_start) - 1)
    for vertex in order:
        done[vertex] = True
        left = np.int64(open_edges[vertex])
        part = int((load[vertex] - allowed) / max(left, 1))
        for index in range(np.uint32(vertex_start[vertex]), np.uint32(vertex_start[vertex + 1])):
            edge = int(incident[index])
            if pairs:
                if index + 32 < len(incident):
                    prefetch(members, 2 * incident[np.uint32(index + 32)])
                    prefetch(share, 2 * incident[np.uint32(index + 32)])
                own = 2 * edge + int(members[np.uint32(2 * edge)] != vertex)
                other = -1 if done[np.uint32(members[np.uint32(own ^ 1)])] else own ^ 1
            else:
                own = other = -1
                for slot in range(edge_start[edge], edge_start[edge + 1]):
                    own = slot if members[slot] == vertex else own
                    other = other if done[members[slot]] else slot
            if other >= 0:
                wanted = part if left > 1 else load[vertex] - allowed
                _take(members, share, load, unit, own, other, wanted)
                left -= 1


@lean_kernel
def level_layer(members: Ints, state: State, outer: Bools, open_edges: Ints, edges: Ints) -> int:
    """The same for all ``outer`` vertices at once, in a pass over the open ``edges``, all pairs.

    Those that stay open are moved to the front, and their number is returned.
    """
    share, load, allowed, unit = state
    kept = 0
    for edge in edges:
        own = 2 * int(edge) + int(outer[np.uint32(members[np.uint32(2 * edge + 1)])])
        vertex = np.uint32(members[np.uint32(own)])
        if outer[vertex]:
            part = int((load[vertex] - allowed) / open_edges[vertex])
            _take(members, share, load, unit, own, own ^ 1, part)
            open_edges[vertex] -= 1
            open_edges[np.uint32(members[np.uint32(own ^ 1)])] -= 1
        else:
            edges[np.uint32(kept)], kept = edge, kept + 1
    return kept


@inline_kernel
def _offer(members: Ints, share: Ints, state: Ints, least: int, most: int, slot: Any) -> int:
    """The state of the slot's vertex, if its share can move far in both directions."""
    is_narrow = np.uint64(share[slot] - least) >= np.uint64(most - least)
    # A product would be compiled to a branch, which is often mispredicted.
    return int(state[np.uint32(members[slot])]) >> 2 * int(is_narrow)


@inline_kernel
def _next_link(
    edge_start: Ints, members: Ints, share: Ints, state: Ints, least: int, most: int, edge: int
) -> int:
    """The first edge from this one on that may link a waiting vertex to the tree."""
    count = len(edge_start) - 1
    if len(members) == 2 * count:
        for pair in range(np.uint64(edge), np.uint64(count)):
            first = np.uint32(2 * int(pair))
            states = _offer(members, share, state, least, most, first)
            if states | _offer(members, share, state, least, most, first + _NEXT) == _BOTH:
                return int(pair)
        return count
    for each in range(np.uint32(edge), np.uint32(count)):
        first, end = np.uint32(edge_start[each]), np.uint32(edge_start[each + _NEXT])
        states = _offer(members, share, state, least, most, first)
        states |= _offer(members, share, state, least, most, first + _NEXT)
        states |= _offer(members, share, state, least, most, end - _NEXT)
        if (states == _BOTH) | (end - first > 3):
            return int(each)
    return count


@kernel
def grow_tree(
    edge_start: Ints, members: Ints, share: Ints, unit: int, state: Ints, waiting: int
) -> Ints:
    """Pairs of slots (child, parent), parents first, that can move shares in both directions.

    One vertex's ``state`` is ``JOINED``, and most of the ``waiting`` ones' become so.
    """
    links, count = np.empty((len(state), 2), np.int32), 0
    # Links near the root carry the most, so the first sweeps take only edges with much to give.
    least, last = unit // 6, unit >> 5
    for _ in range(_MOST_SWEEPS):
        most, edge, before = unit - least, ZERO, count
        while True:
            edge = _next_link(edge_start, members, share, state, least, most, edge) + 1
            if edge == len(edge_start):
                break
            first, end, parent = np.uint32(edge_start[edge - 1]), np.uint32(edge_start[edge]), -1
            for slot in range(first, end):
                is_parent = _offer(members, share, state, least, most, slot) == JOINED
                parent = int(slot) if is_parent else parent
            for slot in range(first, end):
                joins = (_offer(members, share, state, least, most, slot) == WAITING) & (
                    parent >= 0
                )
                links[count, 0], links[count, 1] = slot, parent
                state[np.uint32(members[slot])] += int(joins)
                count += int(joins)
        if 100 * (waiting - count) < waiting or (least == last and 8 * (count - before) <= count):
            break
        least = last if 2 * count > waiting or 2 * count <= 3 * before else min(least, unit >> 3)
    return links[:count]


@kernel
def level_others(links: Links, state: State, joined: Bools, sign: int) -> Bools:
    """Move overload (``sign`` 1) or room (−1) from other vertices to the tree, by short paths.

    Returns the vertices at which that failed, with all that they can reach.
    """
    edge_start, members, vertex_start, incident = links
    share, load, allowed, unit = state
    count = len(load)
    # The search that last saw a vertex; a vertex that a failed search saw is not tried again.
    seen, search, hopeless = np.zeros(count, np.int32), 0, np.zeros(count, np.bool_)
    # For each step of a search: its vertex, the step before, and the two slots between them.
    steps = np.empty((_SEARCHED, 4), np.int64)
    for start in range(count):
        for _ in range(0 if joined[start] else _SEARCHED):
            if hopeless[start] or (load[start] - allowed) * sign <= 0:
                break
            search += 1
            seen[start], steps[0, 0] = search, start
            front, last = 0, 0
            while front <= last < _SEARCHED - 1 and not joined[steps[last, 0]]:
                vertex = steps[front, 0]
                for index in range(vertex_start[vertex], vertex_start[vertex + 1]):
                    if index + 32 < len(incident):
                        prefetch(edge_start, incident[index + 32])
                        prefetch(members, edge_start[incident[index + 16]])
                        prefetch(share, edge_start[incident[index + 16]])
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
                    seen[steps[step, 0]], hopeless[steps[step, 0]] = 2**31 - 1, True
                break
            amount, step = (load[start] - allowed) * sign, last
            while step:
                amount = min(amount, np.int64(share[steps[step, 3 if sign > 0 else 2]]))
                amount = min(amount, unit - np.int64(share[steps[step, 2 if sign > 0 else 3]]))
                step = steps[step, 1]
            while last:
                _take(members, share, load, unit, steps[last, 2], steps[last, 3], amount * sign)
                last = steps[last, 1]
    return hopeless


@kernel
def level_along_tree(members: Ints, state: State, links: Ints) -> None:
    share, load, allowed, unit = state
    for link in range(len(links) - 1, -1, -1):
        if link >= 16:
            prefetch(members, links[link - 16, 0])
            prefetch(share, links[link - 16, 0])
        child, parent = links[link, 0], links[link, 1]
        _take(members, share, load, unit, child, parent, load[members[child]] - allowed)


@lean_kernel
def cut_off(members: Ints, links: Ints, stuck: Bools, joined: Bools) -> None:
    """Take the ``stuck`` vertices other than the root, and their children, out of ``joined``."""
    stuck[members[links[0, 1]]] = False
    for link in range(len(links)):
        child, parent = np.uint32(members[links[link, 0]]), np.uint32(members[links[link, 1]])
        if stuck[child] | stuck[parent]:
            joined[child] = False
