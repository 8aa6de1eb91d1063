"""Whether a graph, or every extension of a graph of cells, needs at most α."""

from typing import NamedTuple

import numpy as np

from oigsat.graphs.kernels.build import count_degrees, list_incidences
from oigsat.graphs.kernels.rebalance import BALANCED, PAUSED, rebalance
from oigsat.graphs.kernels.shares import smooth, split_evenly
from oigsat.support.arrays import Ints
from oigsat.support.jit import NO, inline_kernel, kernel, merged_kernel


class Goal(NamedTuple):
    """To show that α is at most ``allowed / unit`` on the samples of a ``scope`` and size."""

    scope: int
    n: int
    allowed: int
    unit: int
    acyclic: int
    # The size of a list.
    heads: int
    prunes: int
    # Graphs with more slots are left to the caller, who can stop within one.
    largest: int


@inline_kernel
def _relieve(edge_start: Ints, members: Ints, share: Ints, load: Ints, goal: Goal) -> None:
    """One pass in which overloaded vertices take shares from the others in their edges."""
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        for own in range(first, end):
            taker = np.uint32(members[own])
            for slot in range(first, end if load[taker] > goal.allowed else first):
                most = min(np.int64(share[slot]), goal.unit - np.int64(share[own]))
                moved = max(min(most, (load[taker] - load[members[slot]]) >> 1), 0)
                share[slot] -= moved
                share[own] += moved
                load[taker] -= moved
                load[members[slot]] += moved


@merged_kernel
def fitting_shares(edge_start: Ints, members: Ints, credit: Ints, goal: Goal) -> tuple[bool, Ints]:
    """Whether the goal's α suffices for a graph, and then an orientation. A pair has one head."""
    share, load = np.empty(len(members), np.int32), np.empty(len(credit), np.int64)
    allowed, unit = goal.allowed, goal.unit
    split_evenly(edge_start, members, credit, share, load, unit, goal.heads)
    for rounds in range(6):
        overloaded = total = 0
        for each in load:
            overloaded, total = overloaded + int(each > allowed), total + int(each) - allowed
        if overloaded == 0 or total > 0:
            return total <= 0, share
        if goal.heads > 1 or (rounds < 3 and 8 * overloaded < len(load)):
            _relieve(edge_start, members, share, load, goal)
        else:
            smooth(edge_start, members, share, load, unit, NO)
    start, incident = list_incidences(edge_start, members, count_degrees(members, len(load)))
    links = edge_start, members, start, incident
    height, state, steps = np.zeros(len(load), np.int32), PAUSED, len(members)
    while state == PAUSED:
        state = rebalance(links, (share, load, allowed, unit), height, steps)
    return state == BALANCED, share


@kernel
def fits(edge_start: Ints, members: Ints, credit: Ints, goal: Goal) -> bool:
    return fitting_shares(edge_start, members, credit, goal)[0]


@inline_kernel
def _crowded(u: int, others: int, heads: int) -> int:
    """The most of u vertices that can each have ``heads`` neighbours of their own."""
    return min(u, others if heads == 1 else others // heads)


@kernel
def peel_cells(
    edge_start: Ints, members: Ints, most: Ints, harper: Ints, inner: Ints, gain: int, goal: Goal
) -> int:
    """Lower ``most[c]`` to the vertices that cell c can have in a least set that needs more than α.

    Within it, u vertices have an excess of at most ``harper[u]``, ``inner[c]``, and
    ``gain / unit`` each. Returns the sum of what is left.
    """
    count, unit, heads = len(most), goal.unit, goal.heads
    vertex_start, incident = list_incidences(edge_start, members, count_degrees(members, count))
    total, stack = np.zeros(len(edge_start), np.int32), np.zeros(count + 1, np.int32)
    for edge in range(len(edge_start) - 1):
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            total[edge] += most[members[slot]]
    # By how much a cell passes its test; those that may not are on the stack.
    spare, left = np.zeros(count, np.int64), 0
    for cell in range(count):
        stack[cell], left = cell, left + int(most[cell])
    # An excess must be above α for each vertex. A margin counts an edge at all ends, and is whole.
    ends, list_ends, enough = 1, 1, goal.allowed
    if goal.acyclic:
        ends, list_ends, enough = 2, 1 + heads, goal.allowed + unit
    while count:
        count -= 1
        cell = stack[count]
        size = u = int(most[cell])
        while u:
            beside = 0
            for index in range(vertex_start[cell], vertex_start[cell + 1]):
                beside += _crowded(u, int(total[incident[index]]) - size, heads)
            within = min(unit * min(ends * int(harper[u]), list_ends * int(inner[cell])), gain * u)
            spare[cell] = within + unit * beside + goal.acyclic - enough * u
            if spare[cell] > 0:
                break
            u -= 1
        most[cell], left = u, left - size + u
        for index in range(vertex_start[cell], vertex_start[cell + 1] if u < size else 0):
            edge = incident[index]
            before = int(total[edge])
            total[edge] = after = before - size + u
            for slot in range(edge_start[edge], edge_start[edge + 1]):
                other = members[slot]
                if spare[other] > 0 and other != cell:
                    own = int(most[other])
                    lost = _crowded(own, before - own, heads) - _crowded(own, after - own, heads)
                    spare[other] -= unit * lost
                    stack[count] = other
                    count += int(spare[other] <= 0)
    return left


@inline_kernel
def compressed_slots(members: Ints, most: Ints, harper: Ints) -> int:
    """Room enough for the compressed graph."""
    slots = 2
    for size in most:
        slots += 2 * int(harper[size])
    for cell in members:
        slots += int(most[cell])
    return slots


@kernel
def compressed(
    edge_start: Ints, members: Ints, most: Ints, harper: Ints, inner: Ints, heads: int
) -> tuple[Ints, Ints, Ints, int]:
    """The graph in which cell c has the numbers below ``most[c]``, with ``inner[c]`` cube edges.

    Returns its edges, its credits, and the number of edges between cells. Those come first: for
    each given edge, one in each *layer* of equal numbers.
    """
    first, slots = np.zeros(len(most) + 1, np.int32), compressed_slots(members, most, harper)
    for cell in range(len(most)):
        first[cell + 1] = first[cell] + most[cell]
    new_start, new_members = np.zeros(slots // 2 + 1, np.int32), np.zeros(slots, np.int32)
    edges = used = 0
    for edge in range(len(edge_start) - 1):
        for number in range(first[-1]):
            for slot in range(edge_start[edge], edge_start[edge + 1]):
                if most[members[slot]] > number:
                    new_members[used] = first[members[slot]] + number
                    used += 1
            if used - new_start[edges] <= heads:
                used = int(new_start[edges])
                break
            edges += 1
            new_start[edges] = used
    between = edges
    for cell in range(len(most)):
        last = edges + int(inner[cell])
        for number in range(1, most[cell]):
            bits = number
            while bits and edges < last:
                new_members[used] = first[cell] + number - (bits & -bits)
                new_members[used + 1] = first[cell] + number
                bits, edges, used = bits & (bits - 1), edges + 1, used + 2
                new_start[edges] = used
    return new_start[: edges + 1], new_members[:used], np.zeros(int(first[-1]), np.int32), between


@kernel
def cells_fit(
    edge_start: Ints,
    members: Ints,
    credit: Ints,
    most: Ints,
    harper: Ints,
    inner: Ints,
    compress: bool,
    goal: Goal,
) -> bool:
    """``fits`` for the graph of the cells as it is, or else for their compressed graph."""
    if compress:
        if compressed_slots(members, most, harper) > goal.largest:
            return False
        edge_start, members, credit, _ = compressed(
            edge_start, members, most, harper, inner, goal.heads
        )
    return fitting_shares(edge_start, members, credit, goal)[0]
