"""Whether a graph, or every extension of a graph of cells, needs at most α."""

from typing import NamedTuple

import numpy as np

from oigsat.graphs.kernels.build import count_degrees, list_incidences
from oigsat.graphs.kernels.rebalance import BALANCED, PAUSED, rebalance
from oigsat.graphs.kernels.shares import smooth, split_evenly
from oigsat.support.arrays import Ints
from oigsat.support.jit import NO, ONE, inline_kernel, kernel


class Goal(NamedTuple):
    """To show that α is at most ``allowed / unit`` on the samples of a ``scope`` and size."""

    scope: int
    n: int
    allowed: int
    unit: int
    acyclic: int
    prunes: int
    # Graphs with more slots are left to the caller, who can stop within one.
    largest: int


@inline_kernel
def _relieve(edge_start: Ints, members: Ints, share: Ints, load: Ints, allowed: int) -> None:
    """One pass in which overloaded vertices take shares from the others in their edges."""
    for edge in range(len(edge_start) - 1):
        first, end = np.uint32(edge_start[edge]), np.uint32(edge_start[edge + 1])
        for own in range(first, end):
            taker = np.uint32(members[own])
            for slot in range(first, end if load[taker] > allowed else first):
                moved = max(min(np.int64(share[slot]), (load[taker] - load[members[slot]]) >> 1), 0)
                share[slot] -= moved
                share[own] += moved
                load[taker] -= moved
                load[members[slot]] += moved


@kernel
def fits(edge_start: Ints, members: Ints, credit: Ints, allowed: int, unit: int) -> bool:
    """Whether the fractional optimum is at most ``allowed / unit``."""
    share, load = np.empty(len(members), np.int32), np.empty(len(credit), np.int64)
    split_evenly(edge_start, members, credit, share, load, unit, ONE)
    for rounds in range(6):
        overloaded = total = 0
        for each in load:
            overloaded, total = overloaded + int(each > allowed), total + int(each) - allowed
        if overloaded == 0 or total > 0:
            return total <= 0
        if rounds < 3 and 8 * overloaded < len(load):
            _relieve(edge_start, members, share, load, allowed)
        else:
            smooth(edge_start, members, share, load, unit, NO)
    start, incident = list_incidences(edge_start, members, count_degrees(members, len(load)))
    links = edge_start, members, start, incident
    height, state, steps = np.zeros(len(load), np.int32), PAUSED, len(members)
    while state == PAUSED:
        state = rebalance(links, (share, load, allowed, unit), height, steps)
    return state == BALANCED


@kernel
def peel_cells(
    edge_start: Ints, members: Ints, most: Ints, harper: Ints, inner: Ints, gain: int, goal: Goal
) -> int:
    """Lower ``most[c]`` to the vertices that cell c can have in a least set that needs more than α.

    Within it, u vertices have an excess of at most ``harper[u]``, ``inner[c]``, and
    ``gain / unit`` each. Returns the sum of what is left.
    """
    count, unit = len(most), goal.unit
    vertex_start, incident = list_incidences(edge_start, members, count_degrees(members, count))
    total, stack = np.zeros(len(edge_start), np.int32), np.zeros(count + 1, np.int32)
    for edge in range(len(edge_start) - 1):
        for slot in range(edge_start[edge], edge_start[edge + 1]):
            total[edge] += most[members[slot]]
    # By how much a cell passes its test; those that may not are on the stack.
    spare, left = np.zeros(count, np.int64), 0
    for cell in range(count):
        stack[cell], left = cell, left + int(most[cell])
    # An excess must be above α for each vertex. A margin counts an edge at both ends, and is whole.
    ends, enough = 1 + goal.acyclic, goal.allowed + unit * goal.acyclic
    while count:
        count -= 1
        cell = stack[count]
        size = u = int(most[cell])
        while u:
            beside = 0
            for index in range(vertex_start[cell], vertex_start[cell + 1]):
                beside += min(u, int(total[incident[index]]) - size)
            within = min(ends * unit * min(int(harper[u]), int(inner[cell])), gain * u)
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
                    twice = 2 * int(most[other])
                    spare[other] -= unit * (min(twice, before) - min(twice, after))
                    stack[count] = other
                    count += int(spare[other] <= 0)
    return left


@kernel
def compressed_fits(edge_start: Ints, members: Ints, most: Ints, harper: Ints, goal: Goal) -> bool:
    """Whether α suffices if cell c has the numbers below ``most[c]``, in binary on new points."""
    first, slots = np.zeros(len(most) + 1, np.int32), 2
    for cell in range(len(most)):
        first[cell + 1] = first[cell] + most[cell]
        slots += 2 * int(harper[most[cell]])
    for cell in members:
        slots += int(most[cell])
    if slots > goal.largest:
        return False
    new_start, new_members = np.zeros(slots // 2 + 1, np.int32), np.zeros(slots, np.int32)
    edges = used = 0
    for edge in range(len(edge_start) - 1):
        for number in range(first[-1]):
            for slot in range(edge_start[edge], edge_start[edge + 1]):
                if most[members[slot]] > number:
                    new_members[used] = first[members[slot]] + number
                    used += 1
            if used - new_start[edges] < 2:
                used = int(new_start[edges])
                break
            edges += 1
            new_start[edges] = used
    for cell in range(len(most)):
        for number in range(1, most[cell]):
            bits = number
            while bits:
                new_members[used] = first[cell] + number - (bits & -bits)
                new_members[used + 1] = first[cell] + number
                bits, edges, used = bits & (bits - 1), edges + 1, used + 2
                new_start[edges] = used
    no_credit = np.zeros(int(first[-1]), np.int32)
    return fits(new_start[: edges + 1], new_members[:used], no_credit, goal.allowed, goal.unit)
